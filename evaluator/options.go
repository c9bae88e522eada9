package evaluator

import (
	"io"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
)

// Options limit and observe an evaluation. The zero value gives the defaults.
type Options struct {
	// MaxSteps bounds the instructions that each call evaluates. The default is 500 million, but
	// [Program.Run] has no bound.
	MaxSteps uint64
	// MaxMemory bounds the bytes that the program may touch, with what snapshots keep. The default
	// is 256 MiB, but [Program.Run] has 2 GiB.
	MaxMemory uint64
	// RoundedMath lets a call evaluate sin, exp, pow and their kin. They are correctly rounded,
	// which the target's library need not be. [Program.Run] always evaluates them.
	RoundedMath bool
	// NoMachineCode evaluates without generating machine code, for a host that should not run any.
	// Heavy code takes up to four times as long. No result depends on it.
	NoMachineCode bool
	// Host supplies functions that the module only declares, by their names without the @.
	// A name is looked up when code first refers to it.
	Host map[string]HostFunc
	// Trace, unless nil, receives each block and instruction with its value.
	Trace io.Writer
}

// config returns the settings of a machine that has the host's functions and then the given models.
func (o Options) config(known engine.Models) engine.Config {
	return engine.Config{
		Models:    engine.FirstOf(hostModels(o.Host), known),
		MaxMemory: o.MaxMemory, NoMachineCode: o.NoMachineCode, Trace: o.Trace,
	}
}

// newMachine returns a machine with no outside world, in which objects have no addresses.
func (o Options) newMachine(module *ir.Module) *engine.Machine {
	config := o.config(models.ForFolding(module, models.Options{RoundedMath: o.RoundedMath}))
	config.WholeProgram = true
	return engine.NewMachine(module, config)
}
