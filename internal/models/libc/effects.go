package libc

import (
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
)

// The tables here list the functions that always stay at run time and whose reach is bounded, by
// the letters of their parameters. A function is left out if it can run code that it is not given
// (dlopen, system, getpwnam), finds symbols by name (dlsym, getopt), returns twice (fork, setjmp)
// or changes what addresses mean (mmap, mprotect).

// selfContained functions do nothing more than they say in any C library.
var selfContained = sync.OnceValue(func() map[string]string {
	return byName(map[string]string{
		"":     "rand random drand48 lrand48 mrand48",
		"-":    "srand srandom srand48 strerror",
		"d":    "atexit",
		"dd-":  "__cxa_atexit __aeabi_atexit __cxa_thread_atexit __cxa_thread_atexit_impl",
		"e":    "malloc_usable_size",
		"er":   "strtok",
		"-r":   "setlocale",
		"er-":  "strxfrm mbstowcs wcstombs mbtowc",
		"-e-":  "strerror_r __xpg_strerror_r",
		"er-e": "mbrtowc",
	})
})

// systemCalls reach the outside world. Without an operating system they do so through functions
// that the program supplies, such as _write, and then they may do anything. AddressSanitizer's are
// given descriptions of variables, and touch only their shadow.
var systemCalls = sync.OnceValue(func() map[string]string {
	return byName(map[string]string{
		"": `abort __stack_chk_fail getchar getchar_unlocked clock tzset getpid getppid gettid getuid geteuid getgid getegid
			getpagesize get_nprocs sched_yield sched_getcpu pthread_self arc4random __ctype_get_mb_cur_max tmpfile clearenv
			__asan_init __asan_version_mismatch_check_v8 __asan_after_dynamic_init __tsan_init __msan_init`,
		"-": `exit _exit _Exit putchar putchar_unlocked close dup isatty fsync umask sleep usleep alarm sysconf getauxval
			nl_langinfo strsignal arc4random_uniform __acrt_iob_func iswalpha iswdigit iswspace iswalnum iswupper iswlower
			iswprint iswpunct towlower towupper btowc wctob __asan_before_dynamic_init`,
		"--":     "dup2 difftime ftruncate pthread_equal __asan_register_globals",
		"---":    "lseek lseek64 __asan_register_elf_globals",
		"r":      `puts perror getenv secure_getenv unsetenv remove unlink rmdir chdir opendir localtime gmtime ctime asctime`,
		"r-":     "access mkdir chmod",
		"r-...":  "open open64",
		"-r-...": "openat openat64",
		"rr":     "fopen fopen64 rename",
		"rr-":    "setenv",
		"rr-r":   "__assert_fail __assert_rtn",
		"-r":     "fdopen setrlimit setrlimit64",
		"-r-":    "write",
		"-r--":   "pwrite pwrite64",
		"re":     "fputs fputs_unlocked realpath localtime_r gmtime_r",
		"rw-":    "readlink",
		"r--e":   "fwrite fwrite_unlocked",
		"-re":    "setitimer sigprocmask pthread_sigmask newlocale",
		"-f...":  "syslog",
		"-e":     `fputc putc fputc_unlocked putc_unlocked ungetc signal __sysv_signal pthread_join pthread_setspecific`,
		"-w":     "clock_gettime clock_getres fstat fstat64 getrlimit getrlimit64 getrusage",
		"w":      "time uname pipe sigemptyset sigfillset",
		"w-":     "gethostname getentropy arc4random_buf timespec_get sigaddset sigdelset",
		"ww":     "gettimeofday",
		"rw":     "stat stat64 lstat lstat64 nanosleep",
		"-w-":    "read",
		"-w--":   "pread pread64 __read_chk",
		"-ee":    "sigaction",
		"--e":    "sched_getaffinity",
		"e": `fflush fflush_unlocked fclose fgetc getc fgetc_unlocked getc_unlocked __uflow feof ferror clearerr fileno ftell
			ftello ftello64 rewind flockfile funlockfile setlinebuf putenv mktime timegm readdir readdir64 closedir
			mkstemp uselocale freelocale pthread_attr_init pthread_attr_destroy pthread_cond_destroy
			pthread_condattr_init pthread_condattr_destroy pthread_spin_lock pthread_spin_unlock sem_post sem_wait sem_destroy`,
		"e-": `__overflow getcwd pthread_spin_init
			pthread_attr_setstacksize pthread_attr_setdetachstate pthread_condattr_setclock`,
		"e--":   "fseek fseeko fseeko64 getrandom sem_init",
		"ee":    "setbuf pthread_key_create pthread_cond_wait",
		"ee--":  "setvbuf",
		"e-e":   "fgets fgets_unlocked",
		"e--e":  "fread fread_unlocked __fgets_chk",
		"e---e": "__fread_chk",
		"eee":   "getline pthread_atfork thrd_create",
		"ee-e":  "getdelim __getdelim",
		"e-re":  "strftime",
		"eeee":  "pthread_create",
	})
})

func byName(groups map[string]string) map[string]string {
	params := map[string]string{}
	for letters, names := range groups {
		for name := range strings.FieldsSeq(names) {
			params[name] = letters
		}
	}
	return params
}

// streamFormatters are the printf and scanf families on streams.
var streamFormatters = sync.OnceValue(streamFormatFunctions)

// kept returns the parameters of a function that stays at run time, if its reach is bounded.
func (l *library) kept(name string) (params string, known bool) {
	if params, known = selfContained()[name]; known || l.flavor&hosted == 0 {
		return params, known
	}
	if f, ok := streamFormatters()[name]; ok {
		return f.args, true
	}
	params, known = systemCalls()[name]
	return params, known
}

func effects(name, params string) engine.Effects {
	return engine.Effects{
		Known:   true,
		Args:    params,
		Locale:  name == "setlocale" || name == "uselocale",
		Threads: name == "pthread_create" || name == "thrd_create",
		Exits:   name == "exit",
	}
}

func (l *library) variable(name string) *engine.Model {
	known := engine.Effects{Known: true}
	if l.process != nil {
		if fill := l.process.variable(name); fill != nil {
			return &engine.Model{Eval: l.bind(fill), Effects: known}
		}
	}
	switch name {
	case "__libc_single_threaded":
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
