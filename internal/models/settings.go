package models

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
)

// Locales stands for the C library's locale and the C++ library's, either of which can set the other.
const Locales = engine.CLocale | engine.ClassicLocale

// SettingsEndedBy returns which of [Locales] and [engine.OneThread] a function of the platform's own
// libraries can end, by its linkage name.
func SettingsEndedBy(name string) engine.Setting {
	name = strings.TrimLeft(name, "_")
	switch name {
	case "dlopen", "dlmopen", "dlsym", "dlvsym": // these lead to any other
		return Locales | engine.OneThread
	case "setlocale", "uselocale":
		return Locales
	case "pthread_create", "thrd_create", "clone", "syscall", "timer_create", "mq_notify", "getaddrinfo_a":
		return engine.OneThread
	}
	switch isStd := strings.HasPrefix(name, "ZNSt"); {
	case isStd && strings.Contains(name, "6locale6global"):
		return Locales
	case isStd && strings.Contains(name, "_M_start_thread"), strings.HasPrefix(name, "aio_"), strings.HasPrefix(name, "lio_listio"):
		return engine.OneThread
	}
	return 0
}
