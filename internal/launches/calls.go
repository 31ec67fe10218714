package launches

// The discardable attributes that stand for a launch once it is a function and a call.
const (
	// EntryAttr marks a function of (begin, end, operands...) that computes those rows.
	EntryAttr = "gf_kernel.entry"
	// TaskAttr marks a function that holds one launch of a task on the host. Its buffers start on a cache line if their rows are whole lines.
	TaskAttr = "gf_kernel.task"
	// InPlaceAttr, on a launch, says that its outputs are among its inputs too, so that their rows are read before they are written.
	InPlaceAttr = "gf_kernel.in_place"
	// WorkAttr, on the call, is the Work of its schedule.
	WorkAttr = "gf_kernel.work"
	// BalanceAttr, on the call, is the number of the operand that holds each row's first edge.
	BalanceAttr = "gf_kernel.balance"
	// BlockAttr, on the call, is the number of the operand of which begin must be a multiple.
	BlockAttr = "gf_kernel.block"
	// ScratchAttr, on the call, is the bytes that the function takes from the heap while it runs.
	ScratchAttr = "gf_kernel.scratch"
	// TileAttr, on the call, is a number of rows that gain from going together.
	TileAttr = "gf_kernel.tile"
)

// PackedSuffix ends the name of a kernel's entry point, which gf-pack-kernel-arguments adds.
const PackedSuffix = "_packed"
