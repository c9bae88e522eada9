package link

import (
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// Load returns what [Plan] plans from, for a plan that is only reported. Nothing is cut from the source,
// so positions are those of the files. An archive has only a file's base name, of which locate makes a path.
func Load(packages []Package, target source.Target, locate func(id, name string) string) (*source.Program, image.Symbols, error) {
	symbols, units, _, err := loadAll(packages)
	if err != nil {
		return nil, nil, err
	}
	for _, unit := range units {
		for i := range unit.Files {
			unit.Files[i].Name = locate(unit.ID, unit.Files[i].Name)
		}
	}
	program, err := source.Load(units, target)
	return program, symbols, err
}
