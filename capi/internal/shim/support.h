// What the shim's source files share.
#pragma once

#include "shim.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

namespace gf {

// Calls Go, which answers GfNo, GfYes or GfUndecided.
int invoke(GfCallback callback, GfCall &call);

inline GfCall callAbout(mlir::Operation *op, int hook = GfHookOnly) {
  GfCall call{};
  call.hook = hook;
  call.context = wrap(op->getContext());
  call.op = wrap(op);
  return call;
}

// Returns the GfTrait bit of a trait's TypeID, or 0.
unsigned traitBit(mlir::TypeID id);

constexpr llvm::StringLiteral segmentSizesName = "operandSegmentSizes";

// What C++ needs to know of an op declared in Go.
struct OpLayout {
  struct Group {
    llvm::StringRef name;
    bool variadic;
  };
  llvm::SmallVector<Group> groups;
  llvm::SmallVector<llvm::StringRef> regions;
  unsigned traits = 0;
  bool hasResults = false;

  bool has(unsigned trait) const { return traits & trait; }

  // Whether the op records the sizes of its operand groups in a property.
  bool isSegmented() const {
    return llvm::count_if(groups, [](Group g) { return g.variadic; }) > 1;
  }

  // The operands of one group; empty if the op is malformed.
  llvm::MutableArrayRef<mlir::OpOperand> group(mlir::Operation *op,
                                               unsigned index) const;
};

mlir::ParseResult parseOp(const OpLayout &layout, mlir::OpAsmParser &parser,
                          mlir::OperationState &state);
void printOp(const OpLayout &layout, mlir::Operation *op,
             mlir::OpAsmPrinter &printer);

} // namespace gf
