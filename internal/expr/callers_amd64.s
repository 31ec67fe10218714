#include "go_asm.h"
#include "textflag.h"

// A frame holds its caller's frame pointer and then its return address. The walk
// goes only up the goroutine's stack, whose end is the second word of its g.
TEXT ·findCallers(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ into+0(FP), DI
	MOVQ (TLS), AX
	MOVQ 8(AX), SI
	SUBQ $16, SI
	MOVQ BP, AX
	MOVQ SP, DX
	MOVQ $const_maxCallers, CX

next:
	CMPQ AX, DX
	JLS  done
	CMPQ AX, SI
	JHI  done
	MOVQ 8(AX), BX
	MOVQ BX, (DI)
	ADDQ $8, DI
	MOVQ AX, DX
	MOVQ (AX), AX
	DECQ CX
	JNZ  next

done:
	RET
