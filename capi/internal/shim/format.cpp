// The one assembly format of ops declared in Go:
//
//   name [visibility] [@symbol] operands [attributes] [: types] regions
//
// With several variadic groups, every group from the first variadic one on is
// written name(...). Regions are written name(arguments) {...}. Empty groups
// and regions are left out.

#include "support.h"

using namespace mlir;
using gf::OpLayout;
using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;

namespace {

// The number of leading groups that are written without a name.
unsigned countBareGroups(const OpLayout &layout) {
  if (!layout.isSegmented())
    return layout.groups.size();
  return llvm::find_if(layout.groups, [](auto g) { return g.variadic; }) -
         layout.groups.begin();
}

ParseResult parseSymbol(OpAsmParser &parser, OperationState &state) {
  StringRef visibility;
  if (succeeded(parser.parseOptionalKeyword(&visibility,
                                            {"public", "private", "nested"})))
    state.addAttribute(SymbolTable::getVisibilityAttrName(),
                       parser.getBuilder().getStringAttr(visibility));
  StringAttr name;
  return parser.parseSymbolName(name, SymbolTable::getSymbolAttrName(),
                                state.attributes);
}

ParseResult parseOperands(const OpLayout &layout, OpAsmParser &parser,
                          OperationState &state, Operands &operands) {
  if (layout.groups.empty())
    return success();
  if (!layout.isSegmented()) {
    if (succeeded(parser.parseOptionalLParen()))
      return parser.parseRParen();
    return parser.parseOperandList(operands);
  }
  unsigned bare = countBareGroups(layout);
  if (bare && parser.parseOperandList(operands, bare))
    return failure();
  SmallVector<int32_t> sizes(bare, 1);
  for (OpLayout::Group group : llvm::drop_begin(layout.groups, bare)) {
    Operands members;
    if (succeeded(parser.parseOptionalKeyword(group.name)) &&
        parser.parseOperandList(members, AsmParser::Delimiter::Paren))
      return failure();
    sizes.push_back(members.size());
    operands.append(members);
  }
  state.addAttribute(gf::segmentSizesName,
                     parser.getBuilder().getDenseI32ArrayAttr(sizes));
  return success();
}

ParseResult parseTypes(const OpLayout &layout, OpAsmParser &parser,
                       OperationState &state, const Operands &operands) {
  SMLoc where = parser.getCurrentLocation();
  SmallVector<Type> inputs;
  if (layout.hasResults) {
    FunctionType signature;
    if (parser.parseColonType(signature))
      return failure();
    llvm::append_range(inputs, signature.getInputs());
    state.addTypes(signature.getResults());
  } else if (!operands.empty() && parser.parseColonTypeList(inputs)) {
    return failure();
  }
  return parser.resolveOperands(operands, inputs, where, state.operands);
}

ParseResult parseRegions(const OpLayout &layout, OpAsmParser &parser,
                         OperationState &state) {
  for (StringRef name : layout.regions) {
    Region *region = state.addRegion();
    if (failed(parser.parseOptionalKeyword(name)))
      continue;
    SmallVector<OpAsmParser::Argument> arguments;
    if (parser.parseArgumentList(arguments, AsmParser::Delimiter::OptionalParen,
                                 /*allowType=*/true) ||
        parser.parseRegion(*region, arguments))
      return failure();
    if (region->empty())
      region->emplaceBlock();
  }
  return success();
}

void printOperands(const OpLayout &layout, Operation *op, OpAsmPrinter &p) {
  if (!layout.isSegmented()) {
    if (op->getNumOperands())
      p << ' ' << op->getOperands();
    else if (!layout.groups.empty() && !layout.hasResults &&
             !layout.has(GfTraitTerminator))
      p << "()"; // or the next op's result would be read as an operand
    return;
  }
  unsigned bare = countBareGroups(layout);
  if (bare)
    p << ' ' << op->getOperands().take_front(bare);
  for (unsigned i = bare; i < layout.groups.size(); i++) {
    MutableArrayRef<OpOperand> members = layout.group(op, i);
    if (members.empty())
      continue;
    p << ' ' << layout.groups[i].name << '(';
    llvm::interleaveComma(members, p, [&](OpOperand &o) { p << o.get(); });
    p << ')';
  }
}

void printRegions(const OpLayout &layout, Operation *op, OpAsmPrinter &p) {
  for (auto [name, region] : llvm::zip(layout.regions, op->getRegions())) {
    if (region.empty())
      continue;
    p << ' ' << name;
    if (region.getNumArguments()) {
      p << '(';
      llvm::interleaveComma(region.getArguments(), p,
                            [&](BlockArgument a) { p.printRegionArgument(a); });
      p << ')';
    }
    p << ' ';
    p.printRegion(region, /*printEntryBlockArgs=*/false);
  }
}

} // namespace

ParseResult gf::parseOp(const OpLayout &layout, OpAsmParser &parser,
                        OperationState &state) {
  Operands operands;
  return failure((layout.has(GfTraitSymbol) && parseSymbol(parser, state)) ||
                 parseOperands(layout, parser, state, operands) ||
                 parser.parseOptionalAttrDict(state.attributes) ||
                 parseTypes(layout, parser, state, operands) ||
                 parseRegions(layout, parser, state));
}

void gf::printOp(const OpLayout &layout, Operation *op, OpAsmPrinter &p) {
  p << op->getName().getStringRef();
  SmallVector<StringRef> shown;
  if (layout.isSegmented())
    shown.push_back(segmentSizesName);
  if (layout.has(GfTraitSymbol)) {
    StringRef visibility = SymbolTable::getVisibilityAttrName();
    shown.append({visibility, SymbolTable::getSymbolAttrName()});
    if (auto attr = op->getAttrOfType<StringAttr>(visibility))
      p << ' ' << attr.getValue();
    p << ' ';
    p.printSymbolName(SymbolTable::getSymbolName(op).getValue());
  }
  printOperands(layout, op, p);
  p.printOptionalAttrDict(op->getAttrDictionary().getValue(), shown);
  if (layout.hasResults) {
    p << " : ";
    p.printFunctionalType(op);
  } else if (op->getNumOperands()) {
    p << " : ";
    llvm::interleaveComma(op->getOperandTypes(), p);
  }
  printRegions(layout, op, p);
}
