package models

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
)

// The functions here judge the symbols that a link takes from the platform's own libraries, by their linkage names.

// Locales stands for the C library's locale and the C++ library's, either of which can set the other.
const Locales = engine.CLocale | engine.ClassicLocale

// findsOthers reports whether a function leads to code that no symbol table names.
func findsOthers(name string) bool {
	return name == "dlopen" || name == "dlmopen" || name == "dlsym" || name == "dlvsym"
}

// SettingsEndedBy returns which of [Locales] and [engine.OneThread] a function can end.
func SettingsEndedBy(name string) engine.Setting {
	name = strings.TrimLeft(name, "_")
	switch name {
	case "setlocale", "uselocale":
		return Locales
	case "pthread_create", "thrd_create", "clone", "syscall", "timer_create", "mq_notify", "getaddrinfo_a":
		return engine.OneThread
	}
	switch isStd := strings.HasPrefix(name, "ZNSt"); {
	case findsOthers(name):
		return Locales | engine.OneThread
	case isStd && strings.Contains(name, "6locale6global"):
		return Locales
	case isStd && strings.Contains(name, "_M_start_thread"), strings.HasPrefix(name, "aio_"), strings.HasPrefix(name, "lio_listio"):
		return engine.OneThread
	}
	return 0
}

// IsDeallocator reports whether a function is one with which code frees or resizes blocks.
func IsDeallocator(name string) bool {
	return name == "free" || name == "realloc" || strings.HasPrefix(name, "_Zdl") || strings.HasPrefix(name, "_Zda")
}

// TakesOverArrays reports whether a function other than a deallocator may come to free or measure a
// block that the program has from new[].
func TakesOverArrays(name string) bool {
	isStd := strings.HasPrefix(name, "_ZNSt")
	return findsOthers(name) || name == "malloc_usable_size" ||
		isStd && (strings.Contains(name, "5ctypeIcEC") || strings.Contains(name, "strstream")) ||
		isStd && strings.Contains(name, "basic_filebuf") && !strings.HasPrefix(name, "_ZNSt13") // libc++'s headers allocate its buffer
}
