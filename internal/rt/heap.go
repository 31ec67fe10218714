package rt

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void gf_trim_heap(void) { malloc_trim(0); }
#else
static void gf_trim_heap(void) {}
#endif
*/
import "C"

// TrimHeap gives the system what C code has freed, which malloc would keep resident.
func TrimHeap() { C.gf_trim_heap() }
