package store

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/graphfold/graphfold/internal/fault"
)

const defaultMiB = 256

// Tests, and the commands that they start, stay out of the user's cache. One that wants a store sets
// GF_CACHE=on and GF_CACHE_DIR.
func init() {
	if testing.Testing() && os.Getenv("GF_CACHE") == "" {
		_ = os.Setenv("GF_CACHE", "off")
	}
}

// Default returns the store that GF_CACHE, GF_CACHE_DIR and GF_CACHE_MIB describe now. It is nil if it is
// turned off or the user has no cache folder. Only a malformed setting is an error.
func Default() (*Store, error) {
	switch setting := os.Getenv("GF_CACHE"); setting {
	case "", "on":
		return Configured()
	case "off":
		return nil, nil
	default:
		return nil, fault.Value("GF_CACHE is %q; it must be on or off", setting)
	}
}

// Configured is [Default] without regard to GF_CACHE.
func Configured() (*Store, error) {
	mib := int64(defaultMiB)
	if text := os.Getenv("GF_CACHE_MIB"); text != "" {
		var err error
		if mib, err = strconv.ParseInt(text, 10, 32); err != nil || mib < 1 {
			return nil, fault.Value("GF_CACHE_MIB is %q; it must be a whole number of MiB, at least 1", text)
		}
	}
	dir := os.Getenv("GF_CACHE_DIR")
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, nil
		}
		dir = filepath.Join(user, "graphfold")
	}
	// The entries get a private folder whatever the permissions of the one named.
	return &Store{Dir: filepath.Join(dir, "kernels"), Limit: mib << 20}, nil
}
