// Registered ops whose behaviour is in Go. DynamicOpDefinition cannot have
// traits or properties, so this implements OperationName::Impl directly.

#include "support.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace {

// The properties of an op: one attribute, possibly null, for each name.
using Slots = SmallVector<Attribute, 4>;

Slots &slots(OpaqueProperties storage) { return *storage.as<Slots *>(); }
Slots &slots(Operation *op) { return slots(op->getPropertiesStorage()); }

SmallVector<StringRef> names(MlirAttribute array) {
  SmallVector<StringRef> result;
  for (Attribute name : cast<ArrayAttr>(unwrap(array)))
    result.push_back(cast<StringAttr>(name).getValue());
  return result;
}

ArrayRef<int32_t> integers(MlirAttribute array) {
  return cast<DenseI32ArrayAttr>(unwrap(array)).asArrayRef();
}

struct OwnedID {
  SelfOwningTypeID id;
};

struct GoOp : OwnedID, OperationName::Impl {
  gf::OpLayout layout;
  GfCallback callback;
  bool hasFold;
  SmallVector<StringRef> properties;
  ArrayRef<int32_t> effects;

  GoOp(Dialect *dialect, const GfOpDeclaration &op);

  static GoOp &of(Operation *op) {
    return *static_cast<GoOp *>(
        static_cast<Impl *>(op->getName().getAsOpaquePointer()));
  }

  LogicalResult ask(Operation *op, int hook) {
    GfCall call = gf::callAbout(op, hook);
    return success(gf::invoke(callback, call) == GfYes);
  }

  Attribute *find(Slots &values, StringRef property) {
    auto *it = llvm::find(properties, property);
    return it == properties.end() ? nullptr : &values[it - properties.begin()];
  }

  bool hasTrait(TypeID id) final { return layout.has(gf::traitBit(id)); }

  LogicalResult verifyInvariants(Operation *op) final {
    if (failed(ask(op, GfHookVerifyStructure)) ||
        failed(OpTrait::impl::verifyZeroSuccessors(op)))
      return failure();
    if (layout.has(GfTraitTerminator) &&
        failed(OpTrait::impl::verifyIsTerminator(op)))
      return failure();
    return layout.has(GfTraitSymbol) ? detail::verifySymbol(op) : success();
  }

  LogicalResult verifyRegionInvariants(Operation *op) final {
    if (layout.has(GfTraitIsolatedFromAbove) &&
        failed(OpTrait::impl::verifyIsIsolatedFromAbove(op)))
      return failure();
    if (layout.has(GfTraitSymbolTable) && failed(detail::verifySymbolTable(op)))
      return failure();
    return ask(op, GfHookVerify);
  }

  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) final {
    // Upstream assumes that a constant always folds, so Go is not asked.
    if (layout.has(GfTraitConstantLike)) {
      Attribute value = slots(op).front();
      results.push_back(value ? value : UnitAttr::get(op->getContext()));
      return success();
    }
    if (hasFold && succeeded(foldInGo(op, constants, results)))
      return success();
    if (layout.has(GfTraitCommutative))
      return OpTrait::impl::foldCommutative(op, constants, results);
    return failure();
  }

  LogicalResult foldInGo(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) {
    SmallVector<MlirAttribute> inputs, folded(op->getNumResults());
    SmallVector<MlirValue> values(op->getNumResults());
    for (Attribute constant : constants)
      inputs.push_back(wrap(constant));
    GfCall call = gf::callAbout(op, GfHookFold);
    call.attrs = inputs.data();
    call.numAttrs = inputs.size();
    call.values = values.data();
    call.numValues = values.size();
    call.folded = folded.data();
    if (gf::invoke(callback, call) != GfYes)
      return failure();
    for (auto [value, attr] : llvm::zip(values, folded))
      results.push_back(value.ptr ? OpFoldResult(unwrap(value))
                                  : OpFoldResult(unwrap(attr)));
    return success();
  }

  void getCanonicalizationPatterns(RewritePatternSet &set,
                                   MLIRContext *context) final {
    GfCall call{};
    call.hook = GfHookCanonicalize;
    call.context = wrap(context);
    call.patterns = {&set};
    gf::invoke(callback, call);
  }

  OperationName::ParseAssemblyFn getParseAssemblyFn() final {
    return [this](OpAsmParser &parser, OperationState &state) {
      return gf::parseOp(layout, parser, state);
    };
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer, StringRef) final {
    gf::printOp(layout, op, printer);
  }

  std::optional<Attribute> getInherentAttr(Operation *op, StringRef key) final {
    if (Attribute *slot = properties.empty() ? nullptr : find(slots(op), key))
      return *slot;
    return std::nullopt;
  }
  void setInherentAttr(Operation *op, StringAttr key, Attribute value) final {
    if (Attribute *slot = properties.empty() ? nullptr : find(slots(op), key))
      *slot = value;
  }
  void populateInherentAttrs(Operation *op, NamedAttrList &attrs) final {
    for (unsigned i = 0; i < properties.size(); i++)
      if (Attribute value = slots(op)[i])
        attrs.append(attributeNames[i], value);
  }
  LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                    function_ref<InFlightDiagnostic()>) final {
    return success();
  }
  void populateDefaultAttrs(const OperationName &, NamedAttrList &) final {}
  void populateDefaultProperties(OperationName, OpaqueProperties) final {}

  int getOpPropertyByteSize() final {
    return properties.empty() ? 0 : sizeof(Slots);
  }
  void initProperties(OperationName, OpaqueProperties storage,
                      OpaqueProperties init) final {
    if (!properties.empty())
      new (storage.as<Slots *>())
          Slots(init ? slots(init) : Slots(properties.size()));
  }
  void deleteProperties(OpaqueProperties storage) final {
    if (!properties.empty())
      slots(storage).~Slots();
  }
  void copyProperties(OpaqueProperties to, OpaqueProperties from) final {
    if (!properties.empty())
      slots(to) = slots(from);
  }
  bool compareProperties(OpaqueProperties a, OpaqueProperties b) final {
    return properties.empty() || slots(a) == slots(b);
  }
  llvm::hash_code hashProperties(OpaqueProperties storage) final {
    if (properties.empty())
      return 0;
    return llvm::hash_combine_range(slots(storage));
  }
  Attribute getPropertiesAsAttr(Operation *op) final {
    NamedAttrList attrs;
    populateInherentAttrs(op, attrs);
    return attrs.empty() ? nullptr : attrs.getDictionary(op->getContext());
  }
  LogicalResult
  setPropertiesFromAttr(OperationName, OpaqueProperties storage, Attribute attr,
                        function_ref<InFlightDiagnostic()> emitError) final {
    auto dictionary = dyn_cast_or_null<DictionaryAttr>(attr);
    if (!dictionary)
      return emitError() << "expected a dictionary of properties";
    for (NamedAttribute entry : dictionary) {
      if (!llvm::is_contained(properties, entry.getName().getValue()))
        return emitError() << "unknown property " << entry.getName();
      *find(slots(storage), entry.getName()) = entry.getValue();
    }
    return success();
  }
};

MemoryEffects::Effect *effectOfKind(int32_t kind) {
  switch (kind) {
  case GfEffectRead:
    return MemoryEffects::Read::get();
  case GfEffectWrite:
    return MemoryEffects::Write::get();
  case GfEffectAllocate:
    return MemoryEffects::Allocate::get();
  default:
    return MemoryEffects::Free::get();
  }
}

struct Effects : MemoryEffectOpInterface::FallbackModel<Effects> {
  void getEffects(Operation *op,
                  SmallVectorImpl<MemoryEffects::EffectInstance> &out) const {
    GoOp &model = GoOp::of(op);
    for (size_t i = 0; i < model.effects.size(); i += 2) {
      MemoryEffects::Effect *effect = effectOfKind(model.effects[i]);
      int32_t target = model.effects[i + 1];
      if (target == GfOnAnything)
        out.emplace_back(effect);
      else if (target == GfOnResults)
        for (OpResult result : op->getResults())
          out.emplace_back(effect, result);
      else
        for (OpOperand &operand : model.layout.group(op, target))
          out.emplace_back(effect, &operand);
    }
  }
};

struct Speculatable : ConditionallySpeculatable::FallbackModel<Speculatable> {
  Speculation::Speculatability getSpeculatability(Operation *op) const {
    return GoOp::of(op).layout.has(GfTraitRecursiveEffects)
               ? Speculation::RecursivelySpeculatable
               : Speculation::Speculatable;
  }
};

// The bytecode writer crashes on an op that has properties but not this.
struct Bytecode : BytecodeOpInterface::FallbackModel<Bytecode> {
  static LogicalResult readProperties(DialectBytecodeReader &reader,
                                      OperationState &state) {
    return reader.readOptionalAttribute(state.propertiesAttr);
  }
  void writeProperties(Operation *op, DialectBytecodeWriter &writer) const {
    writer.writeOptionalAttribute(op->getPropertiesAsAttribute());
  }
};

struct SymbolUser : SymbolUserOpInterface::FallbackModel<SymbolUser> {
  LogicalResult verifySymbolUses(Operation *op, SymbolTableCollection &) const {
    return GoOp::of(op).ask(op, GfHookVerifySymbolUses);
  }
};

// Stands for any op, to borrow the default methods of SymbolOpInterface.
struct AnySymbol : Op<AnySymbol, SymbolOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }
  static StringRef getOperationName() { return ""; }
};

GoOp::GoOp(Dialect *dialect, const GfOpDeclaration &op)
    : Impl(StringAttr::get(dialect->getContext(), unwrap(op.name)), dialect, id,
           detail::InterfaceMap()),
      callback(op.callback), hasFold(op.hasFold),
      properties(names(op.properties)), effects(integers(op.effects)) {
  layout.traits = op.traits;
  layout.hasResults = op.hasResults;
  layout.regions = names(op.regions);
  for (StringRef group : names(op.operands))
    layout.groups.push_back(
        {group, integers(op.variadic)[layout.groups.size()] != 0});

  interfaceMap.insertModels<SymbolUser>();
  if (!properties.empty())
    interfaceMap.insertModels<Bytecode>();
  if (layout.has(GfTraitPure) || !effects.empty())
    interfaceMap.insertModels<Effects>();
  if (layout.has(GfTraitPure))
    interfaceMap.insertModels<Speculatable>();
  if (layout.has(GfTraitSymbol))
    interfaceMap.insertModels<SymbolOpInterface::Model<AnySymbol>>();
}

} // namespace

MutableArrayRef<OpOperand> gf::OpLayout::group(Operation *op,
                                               unsigned index) const {
  int64_t total = op->getNumOperands(), start = 0, size = 0;
  auto sizes = op->getAttrOfType<DenseI32ArrayAttr>(segmentSizesName);
  bool segmented = isSegmented();
  if (segmented && (!sizes || size_t(sizes.size()) != groups.size()))
    return {};
  for (unsigned i = 0; i <= index; i++) {
    start += size;
    if (segmented)
      size = sizes[i];
    else
      size = groups[i].variadic ? total - int64_t(groups.size() - 1) : 1;
  }
  if (start < 0 || size < 0 || start + size > total)
    return {};
  return op->getOpOperands().slice(start, size);
}

void gfDefineOp(MlirContext context, GfOpDeclaration op) {
  Dialect *dialect =
      unwrap(context)->getLoadedDialect(unwrap(op.name).split('.').first);
  RegisteredOperationName::insert(std::make_unique<GoOp>(dialect, op),
                                  names(op.properties));
}
