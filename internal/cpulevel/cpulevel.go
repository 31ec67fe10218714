// Package cpulevel lists the levels of x86-64 that code can be compiled for.
package cpulevel

import "golang.org/x/sys/cpu"

type feature struct {
	name string
	has  *bool
}

// levels has what each level of x86-64 adds to the one before.
var levels = []struct {
	name       string
	vectorBits int
	adds       []feature
}{
	{"x86-64", 128, nil},
	{"x86-64-v2", 128, []feature{
		{"SSE3", &cpu.X86.HasSSE3}, {"SSSE3", &cpu.X86.HasSSSE3}, {"SSE4.1", &cpu.X86.HasSSE41}, {"SSE4.2", &cpu.X86.HasSSE42},
		{"POPCNT", &cpu.X86.HasPOPCNT}, {"CX16", &cpu.X86.HasCX16},
	}},
	{"x86-64-v3", 256, []feature{
		{"AVX", &cpu.X86.HasAVX}, {"AVX2", &cpu.X86.HasAVX2}, {"FMA", &cpu.X86.HasFMA}, {"BMI1", &cpu.X86.HasBMI1}, {"BMI2", &cpu.X86.HasBMI2},
	}},
	{"x86-64-v4", 512, []feature{
		{"AVX-512F", &cpu.X86.HasAVX512F}, {"AVX-512BW", &cpu.X86.HasAVX512BW}, {"AVX-512CD", &cpu.X86.HasAVX512CD},
		{"AVX-512DQ", &cpu.X86.HasAVX512DQ}, {"AVX-512VL", &cpu.X86.HasAVX512VL},
	}},
}

// Names lists the levels, from the oldest.
func Names() (names []string) {
	for _, level := range levels {
		names = append(names, level.name)
	}
	return names
}

// VectorBits returns the width of a level's vector registers, or 0 if there is no such level.
func VectorBits(name string) int {
	for _, level := range levels {
		if level.name == name {
			return level.vectorBits
		}
	}
	return 0
}

// Lacks returns a feature of a level that this machine does not have, or "".
func Lacks(name string) string {
	for _, level := range levels {
		for _, f := range level.adds {
			if !*f.has {
				return f.name
			}
		}
		if level.name == name {
			break
		}
	}
	return ""
}
