package compile

import (
	"container/list"
	"sync"
)

// cacheEntries bounds the programs kept; the one unused for longest goes first.
const cacheEntries = 512

type cacheKey struct{ program, cpu string }

type cacheEntry struct {
	key      cacheKey
	compiled sync.Once
	code     *Code
	err      error
}

var cache = struct {
	sync.Mutex
	byKey  map[cacheKey]*list.Element
	recent list.List // of *cacheEntry, the last used in front
}{byKey: map[cacheKey]*list.Element{}}

// Cached compiles a job, unless this process has the code for its key. Callers
// that want the same key at once share one compilation.
func Cached(key string, job Job) (code *Code, hit bool, err error) {
	entry := entryFor(cacheKey{key, job.CPU})
	hit = true
	entry.compiled.Do(func() {
		hit = false
		entry.code, entry.err = job.Compile()
	})
	return entry.code, hit, entry.err
}

func entryFor(key cacheKey) *cacheEntry {
	cache.Lock()
	defer cache.Unlock()
	element, ok := cache.byKey[key]
	if !ok {
		element = cache.recent.PushFront(&cacheEntry{key: key})
		cache.byKey[key] = element
	}
	cache.recent.MoveToFront(element)
	if cache.recent.Len() > cacheEntries {
		delete(cache.byKey, cache.recent.Remove(cache.recent.Back()).(*cacheEntry).key)
	}
	return element.Value.(*cacheEntry)
}
