// Callbacks, diagnostics, and IR construction and queries.

#include "support.h"

#include "mlir/CAPI/Rewrite.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/Threading.h"

using namespace mlir;

namespace {

int (*dispatcher)(GfCallback, GfCall *);

// A trait's TypeID is keyed on the compiler's spelling of its name, and libMLIR
// may come from another compiler than this file. So each trait has two ids:
// the native one, and the one for clang's spelling.
struct TraitIDs : detail::FallbackTypeIDResolver {
  unsigned bit;
  TypeID native, clang;
  TraitIDs(unsigned bit, TypeID native, StringRef name)
      : bit(bit), native(native), clang(registerImplicitTypeID(name)) {}
};

ArrayRef<TraitIDs> knownTraits() {
#define TRAIT(bit, name)                                                       \
  {bit, TypeID::get<OpTrait::name>(), "mlir::OpTrait::" #name "<Empty>"}
  static const TraitIDs traits[] = {
      TRAIT(GfTraitTerminator, IsTerminator),
      TRAIT(GfTraitIsolatedFromAbove, IsIsolatedFromAbove),
      TRAIT(GfTraitNoTerminator, NoTerminator),
      TRAIT(GfTraitSymbolTable, SymbolTable),
      TRAIT(GfTraitConstantLike, ConstantLike),
      TRAIT(GfTraitCommutative, IsCommutative),
      TRAIT(GfTraitRecursiveEffects, HasRecursiveMemoryEffects),
  };
#undef TRAIT
  return traits;
}

Block::iterator position(GfInsertion at) {
  return at.before.ptr ? Block::iterator(unwrap(at.before))
                       : unwrap(at.block)->end();
}

OpBuilder builderAt(GfInsertion at, MLIRContext *context) {
  OpBuilder builder(context, at.rewriter.ptr
                                 ? unwrap(at.rewriter)->getListener()
                                 : nullptr);
  builder.setInsertionPoint(unwrap(at.block), position(at));
  return builder;
}

} // namespace

int gf::invoke(GfCallback callback, GfCall &call) {
  return dispatcher(callback, &call);
}

unsigned gf::traitBit(TypeID id) {
  for (const TraitIDs &trait : knownTraits())
    if (id == trait.native || id == trait.clang)
      return trait.bit;
  return 0;
}

void gfSetDispatcher(int (*dispatch)(GfCallback, GfCall *)) {
  dispatcher = dispatch;
}

void gfReply(GfCall *call, MlirStringRef text) {
  *static_cast<std::string *>(call->reply) = unwrap(text).str();
}

MlirContext gfContextCreate(MlirDialectRegistry registry) {
  auto *context =
      new MLIRContext(*unwrap(registry), MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  return wrap(context);
}

bool gfContextIsThreaded(MlirContext context) {
  return unwrap(context)->isMultithreadingEnabled();
}

bool gfDialectIsLoaded(MlirContext context, MlirStringRef name) {
  return unwrap(context)->getLoadedDialect(unwrap(name));
}

uint64_t gfCaptureDiagnostics(MlirContext context, GfCallback callback) {
  uint64_t thread = llvm::get_threadid();
  return unwrap(context)->getDiagEngine().registerHandler(
      [=](Diagnostic &diagnostic) -> LogicalResult {
        if (llvm::get_threadid() != thread ||
            diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return failure();
        GfCall call{};
        call.diagnostic = {&diagnostic};
        return success(gf::invoke(callback, call) == GfYes);
      });
}

void gfEmitError(MlirLocation location, MlirStringRef message,
                 MlirLocation *noteLocations, MlirAttribute notes) {
  InFlightDiagnostic error = emitError(unwrap(location), unwrap(message));
  for (Attribute note : cast<ArrayAttr>(unwrap(notes)))
    error.attachNote(unwrap(*noteLocations++))
        << cast<StringAttr>(note).getValue();
}

MlirOperation gfParse(MlirContext context, MlirStringRef source,
                      MlirStringRef name) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), unwrap(name)), {});
  ParserConfig config(unwrap(context));
  return wrap(
      parseSourceFile<ModuleOp>(sources, config).release().getOperation());
}

MlirLocation gfFindFileLocation(MlirLocation location) {
  auto found = unwrap(location)->findInstanceOf<FileLineColRange>();
  return {found.getAsOpaquePointer()};
}

MlirStringRef gfTypeKind(MlirType type) {
  return wrap(unwrap(type).getAbstractType().getName());
}

MlirStringRef gfAttributeKind(MlirAttribute attr) {
  return wrap(unwrap(attr).getAbstractAttribute().getName());
}

MlirAttribute gfIntegerAttr(MlirType type, int64_t value) {
  Type t = unwrap(type);
  unsigned width = t.isIndex() ? 64 : t.getIntOrFloatBitWidth();
  return wrap(IntegerAttr::get(t, APInt(64, value).sextOrTrunc(width)));
}

int64_t gfIntegerAttrValue(MlirAttribute attr) {
  auto integer = cast<IntegerAttr>(unwrap(attr));
  APInt value = integer.getValue();
  bool isUnsigned =
      value.getBitWidth() <= 1 || integer.getType().isUnsignedInteger();
  return (isUnsigned ? value.zextOrTrunc(64) : value.sextOrTrunc(64))
      .getSExtValue();
}

MlirOperation gfOperationRoot(MlirOperation op) {
  Operation *root = unwrap(op);
  while (Operation *parent = root->getParentOp())
    root = parent;
  return wrap(root);
}

unsigned gfOperationTraits(MlirOperation op) {
  OperationName name = unwrap(op)->getName();
  unsigned traits = name.hasInterface<SymbolOpInterface>() ? GfTraitSymbol : 0;
  for (const TraitIDs &trait : knownTraits())
    if (name.hasTrait(trait.native) || name.hasTrait(trait.clang))
      traits |= trait.bit;
  return isPure(unwrap(op)) ? traits | GfTraitPure : traits;
}

MlirOperation gfLookupSymbol(MlirOperation from, MlirStringRef name) {
  Operation *op = unwrap(from);
  return wrap(SymbolTable::lookupNearestSymbolFrom(
      op, StringAttr::get(op->getContext(), unwrap(name))));
}

bool gfAttributesFit(MlirStringRef name, MlirLocation location,
                     MlirAttribute attrs) {
  Location loc = unwrap(location);
  NamedAttrList list(cast<DictionaryAttr>(unwrap(attrs)));
  return succeeded(OperationName(unwrap(name), loc.getContext())
                       .verifyInherentAttrs(list, [&] {
                         return emitError(loc, "'" + unwrap(name) + "' op ");
                       }));
}

void gfRemoveAttribute(MlirOperation operation, MlirStringRef name) {
  Operation *op = unwrap(operation);
  auto key = StringAttr::get(op->getContext(), unwrap(name));
  if (op->getPropertiesStorageSize() && op->getInherentAttr(key))
    op->setInherentAttr(key, {});
  else
    op->removeDiscardableAttr(key);
}

MlirOperation gfCreate(GfInsertion at, MlirStringRef name,
                       MlirLocation location, MlirValue *operands,
                       intptr_t numOperands, MlirType *results,
                       intptr_t numResults, MlirAttribute attrs,
                       intptr_t numRegions) {
  OperationState state(unwrap(location), unwrap(name));
  for (intptr_t i = 0; i < numOperands; i++)
    state.operands.push_back(unwrap(operands[i]));
  for (intptr_t i = 0; i < numResults; i++)
    state.types.push_back(unwrap(results[i]));
  for (intptr_t i = 0; i < numRegions; i++)
    state.addRegion();
  if (attrs.ptr)
    state.attributes = cast<DictionaryAttr>(unwrap(attrs));
  return wrap(builderAt(at, state.getContext()).create(state));
}

MlirOperation gfClone(GfInsertion at, MlirOperation original, MlirValue *from,
                      MlirValue *to, intptr_t numMapped) {
  Operation *op = unwrap(original);
  IRMapping mapping;
  // Cloning would drop a nested block argument that is already mapped.
  for (intptr_t i = 0; i < numMapped; i++)
    if (!op->isAncestor(unwrap(from[i]).getParentBlock()->getParentOp()))
      mapping.map(unwrap(from[i]), unwrap(to[i]));
  return wrap(builderAt(at, op->getContext()).clone(*op, mapping));
}

void gfMove(GfInsertion at, MlirOperation op) {
  if (at.rewriter.ptr)
    unwrap(at.rewriter)->moveOpBefore(unwrap(op), unwrap(at.block), position(at));
  else
    unwrap(op)->moveBefore(unwrap(at.block), position(at));
}

// The C API's own asks for the trait by this file's spelling of it, which no upstream op has.
MlirOperation gfBlockTerminator(MlirBlock block) {
  Block *b = unwrap(block);
  return wrap(b->mightHaveTerminator() ? &b->back() : nullptr);
}
