package libc

import (
	"slices"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
)

// The tables here list the functions that always stay at run time and whose reach is bounded, grouped
// by what they do with their parameters. A function is left out if it can run code that it is not
// given (dlopen, system, getpwnam), finds symbols by name (dlsym, getopt), returns twice (fork, setjmp)
// or changes what addresses mean (mmap, mprotect).

// selfContained functions do nothing more than they say in any C library.
var selfContained = sync.OnceValue(func() map[string]signature {
	return byName([]group{
		{takes(), "rand random drand48 lrand48 mrand48"},
		{takes(ignores), "srand srandom srand48 strerror"},
		{takes(usesAtExit), "atexit"},
		{takes(usesAtExit, usesAtExit, ignores), "__cxa_atexit __aeabi_atexit __cxa_thread_atexit __cxa_thread_atexit_impl"},
		{takes(escapes), "malloc_usable_size"},
		{takes(escapes, reads), "strtok"},
		{takes(escapes, reads, ignores), "strxfrm mbstowcs wcstombs mbtowc"},
		{takes(ignores, escapes, ignores), "strerror_r __xpg_strerror_r"},
		{takes(escapes, reads, ignores, escapes), "mbrtowc"},
	})
})

// systemCalls reach the outside world. Without an operating system they do so through functions
// that the program supplies, such as _write, and then they may do anything. AddressSanitizer's are
// given descriptions of variables, and touch only their shadow.
var systemCalls = sync.OnceValue(func() map[string]signature {
	return byName([]group{
		{takes(), `abort __stack_chk_fail getchar getchar_unlocked clock tzset getpid getppid gettid getuid geteuid getgid getegid
			getpagesize get_nprocs sched_yield sched_getcpu pthread_self arc4random __ctype_get_mb_cur_max tmpfile clearenv
			__asan_init __asan_version_mismatch_check_v8 __asan_after_dynamic_init __tsan_init __msan_init`},
		{takes(ignores), `exit _exit _Exit putchar putchar_unlocked close dup isatty fsync umask sleep usleep alarm sysconf getauxval
			nl_langinfo strsignal arc4random_uniform pthread_getspecific pthread_key_delete __acrt_iob_func iswalpha iswdigit iswspace iswalnum iswupper iswlower
			iswprint iswpunct towlower towupper btowc wctob __asan_before_dynamic_init`},
		{takes(ignores, ignores), "dup2 difftime ftruncate pthread_equal __asan_register_globals"},
		{takes(ignores, ignores, ignores), "lseek lseek64 __asan_register_elf_globals"},
		{takes(reads), `puts perror getenv secure_getenv unsetenv remove unlink rmdir chdir opendir localtime gmtime ctime asctime`},
		{takes(reads, ignores), "access mkdir chmod"},
		{takes(reads, ignores).andMore(), "open open64"},
		{takes(ignores, reads, ignores).andMore(), "openat openat64"},
		{takes(reads, reads), "fopen fopen64 rename"},
		{takes(reads, reads, ignores), "setenv"},
		{takes(reads, reads, ignores, reads), "__assert_fail __assert_rtn"},
		{takes(ignores, reads), "fdopen setrlimit setrlimit64"},
		{takes(ignores, reads, ignores), "write"},
		{takes(ignores, reads, ignores, ignores), "pwrite pwrite64"},
		{takes(reads, escapes), "fputs fputs_unlocked realpath localtime_r gmtime_r"},
		{takes(reads, writes, ignores), "readlink"},
		{takes(reads, ignores, ignores, escapes), "fwrite fwrite_unlocked"},
		{takes(ignores, reads, escapes), "setitimer sigprocmask pthread_sigmask newlocale"},
		{takes(ignores, readsFormat).andMore(), "syslog"},
		{takes(ignores, escapes), `fputc putc fputc_unlocked putc_unlocked ungetc signal __sysv_signal pthread_join pthread_setspecific`},
		{takes(ignores, writes), "clock_gettime clock_getres fstat fstat64 getrlimit getrlimit64 getrusage"},
		{takes(writes), "time uname pipe sigemptyset sigfillset"},
		{takes(writes, ignores), "gethostname getentropy arc4random_buf timespec_get sigaddset sigdelset"},
		{takes(writes, writes), "gettimeofday"},
		{takes(reads, writes), "stat stat64 lstat lstat64 nanosleep"},
		{takes(ignores, writes, ignores), "read"},
		{takes(ignores, writes, ignores, ignores), "pread pread64 __read_chk"},
		{takes(ignores, escapes, escapes), "sigaction"},
		{takes(ignores, ignores, escapes), "sched_getaffinity"},
		{takes(escapes), `fflush fflush_unlocked fclose fgetc getc fgetc_unlocked getc_unlocked __uflow feof ferror clearerr fileno ftell
			ftello ftello64 rewind flockfile funlockfile setlinebuf putenv mktime timegm readdir readdir64 closedir
			mkstemp freelocale pthread_attr_init pthread_attr_destroy pthread_cond_destroy
			pthread_condattr_init pthread_condattr_destroy pthread_spin_lock pthread_spin_unlock sem_post sem_wait sem_destroy`},
		{takes(escapes, ignores), `__overflow getcwd pthread_spin_init
			pthread_attr_setstacksize pthread_attr_setdetachstate pthread_condattr_setclock`},
		{takes(escapes, ignores, ignores), "fseek fseeko fseeko64 getrandom sem_init"},
		{takes(escapes, escapes), "setbuf pthread_key_create pthread_cond_wait"},
		{takes(escapes, escapes, ignores, ignores), "setvbuf"},
		{takes(escapes, ignores, escapes), "fgets fgets_unlocked"},
		{takes(escapes, ignores, ignores, escapes), "fread fread_unlocked __fgets_chk"},
		{takes(escapes, ignores, ignores, ignores, escapes), "__fread_chk"},
		{takes(escapes, escapes, escapes), "getline pthread_atfork thrd_create"},
		{takes(escapes, escapes, ignores, escapes), "getdelim __getdelim"},
		{takes(escapes, ignores, reads, escapes), "strftime"},
		{takes(escapes, escapes, escapes, escapes), "pthread_create"},
	})
})

// A group is functions of one signature, with spaces between their names.
type group struct {
	params signature
	names  string
}

func byName(groups []group) map[string]signature {
	params := map[string]signature{}
	for _, g := range groups {
		for name := range strings.FieldsSeq(g.names) {
			params[name] = g.params
		}
	}
	return params
}

// streamFormatters are the printf and scanf families on streams.
var streamFormatters = sync.OnceValue(streamFormatFunctions)

// kept returns the parameters of a function that stays at run time, if its reach is bounded.
func (l *library) kept(name string) (params signature, known bool) {
	if params, known = selfContained()[name]; known || l.flavor&hosted == 0 {
		return params, known
	}
	if f, ok := streamFormatters()[name]; ok {
		return f.params, true
	}
	params, known = systemCalls()[name]
	return params, known
}

// effects returns all that a function may do: what its signature says, and what goes with its family.
func effects(name string, params signature) engine.Effects {
	is := func(names ...string) bool { return slices.Contains(names, name) }
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	return engine.Effects{
		Known:          true,
		Args:           params.uses(),
		Bounds:         boundsOf(name),
		Locale:         is("setlocale", "uselocale"),
		Threads:        is("pthread_create", "thrd_create"),
		Exits:          is("exit"),
		Yields:         begins("pthread_", "thrd_", "mtx_", "cnd_", "sem_") || is("call_once", "write", "sigprocmask"),
		CopiesPointers: strings.Contains(name, "mem") || strings.Contains(name, "write"),
		BytesOnly:      begins("mem", "str", "stp", "wcs", "wmem") || is(allocatorNames...),
		Allocates:      is("malloc", "calloc"),
		AtThreadExit:   begins("__cxa_thread_atexit"),
		Inspects: is("strlen", "strnlen", "strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "bcmp", "atoi", "atol",
			"puts", "putchar", "printf", "fputs", "fwrite", "fprintf"),
	}
}

// boundsOf returns how much a function writes where start-up code often gives it a field of a larger
// object. A fixed size is the largest on any target.
func boundsOf(name string) engine.Bounds {
	switch name {
	case "memcpy", "memmove":
		return engine.CopyBounds
	case "memset", "strncpy":
		return engine.FillBounds
	case "snprintf", "strftime", "getcwd", "gethostname", "getentropy", "getrandom", "arc4random_buf":
		return engine.Bounds{{Arg: 0, SizeArg: 1}}
	case "read", "readlink":
		return engine.Bounds{{Arg: 1, SizeArg: 2}}
	case "time", "pipe", "pthread_key_create":
		return engine.Bounds{{Arg: 0, Size: 8}}
	case "gettimeofday":
		return engine.Bounds{{Arg: 0, Size: 16}}
	case "clock_gettime":
		return engine.Bounds{{Arg: 1, Size: 16}}
	}
	return nil
}

// allocatorNames are the functions that a program defines to replace the library's allocator.
var allocatorNames = []string{"malloc", "calloc", "realloc", "free", "aligned_alloc", "memalign", "posix_memalign"}

// IsSuppliedByProgram reports whether the library calls the program's function of this name, if it has one:
// an allocator, or a system call of a machine without an operating system.
func IsSuppliedByProgram(name string) bool {
	return slices.Contains(allocatorNames, name) || slices.Contains([]string{"_sbrk", "sbrk", "_write", "_read"}, name)
}

// IsMain reports whether a name is C's main, or one that WebAssembly gives it.
func IsMain(name string) bool {
	return name == "main" || name == "__main_argc_argv" || name == "__main_void"
}

func (l *library) variable(name string) *engine.Model {
	known := engine.Effects{Known: true}
	if l.process != nil {
		if fill := l.process.variable(name); fill != nil {
			return &engine.Model{Eval: l.bind(fill), Effects: known}
		}
	}
	switch name {
	case SingleThreadedFlag:
		// glibc may always answer "not sure". Code then takes its atomic path, which is right
		// however many threads there turn out to be.
		return &engine.Model{Eval: func(c *engine.Call) { c.StoreUint(c.Arg(0), 1, 0) }, Effects: known}
	case "stdin", "stdout", "stderr", "__stdinp", "__stdoutp", "__stderrp", "environ", "__environ", "__dso_handle",
		"optind", "opterr", "optopt", "optarg", "timezone", "daylight", "tzname", "__stack_chk_guard",
		"program_invocation_name", "program_invocation_short_name":
		if l.flavor&hosted != 0 || name == "__dso_handle" {
			return &engine.Model{Effects: known}
		}
	}
	return nil
}
