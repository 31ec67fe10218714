// Package conformance checks compiled code, through the Go API, against worked
// cases, the reference evaluator and finite differences. It holds only tests.
//
// A new op needs an entry in samples, and a new reducer one in reductions.
// A new generated graph needs one in families. After either, -run SupportMatrix -update rewrites docs/support.md.
//
// GF_TEST_EXTENT=ci pairs every reducer with every kind of graph, and GF_TEST_EXTENT=full
// runs every sample in every place, with more sizes, graphs and seeds. GF_DEVICE=emulated
// runs the suite on that device, where only GF_TEST_EXTENT=huge adds sizes and seeds.
// GF_TEST_BUDGET=2KiB runs it paged, with its inputs on disk: each program starts
// with that budget, and takes the advice of each error that calls it too small.
package conformance
