// Dialects, types and attributes declared in Go.

#include "support.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/ExtensibleDialect.h"

using namespace mlir;

namespace {

// Lives as long as the process, so a dialect has one TypeID in every registry.
struct Declaration {
  SelfOwningTypeID id;
  std::string name;
  GfCallback callback;
};

struct GoDialect : ExtensibleDialect {
  GfCallback callback;

  GoDialect(const Declaration &declared, MLIRContext *context)
      : ExtensibleDialect(declared.name, context, declared.id),
        callback(declared.callback) {}

  Type parseType(DialectAsmParser &parser) const final {
    StringRef name;
    Type type;
    if (succeeded(parser.parseKeyword(&name)) &&
        !parseOptionalDynamicType(name, parser, type).has_value())
      parser.emitError(parser.getNameLoc())
          << "unknown type '" << name << "' in dialect " << getNamespace();
    return type;
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const final {
    StringRef name;
    Attribute attr;
    if (succeeded(parser.parseKeyword(&name)) &&
        !parseOptionalDynamicAttr(name, parser, attr).has_value())
      parser.emitError(parser.getNameLoc())
          << "unknown attribute '" << name << "' in dialect " << getNamespace();
    return attr;
  }

  void printType(Type type, DialectAsmPrinter &printer) const final {
    (void)printIfDynamicType(type, printer);
  }

  void printAttribute(Attribute attr, DialectAsmPrinter &printer) const final {
    (void)printIfDynamicAttr(attr, printer);
  }

  // Go builds in a scratch block, as the builder may have no insertion point.
  Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                 Location location) final {
    Block scratch;
    MlirAttribute attr = wrap(value);
    GfCall call{};
    call.hook = GfHookMaterialize;
    call.context = wrap(getContext());
    call.block = wrap(&scratch);
    call.attrs = &attr;
    call.numAttrs = 1;
    call.type = wrap(type);
    call.location = wrap(location);
    if (gf::invoke(callback, call) != GfYes)
      return nullptr;
    Operation *constant = &scratch.front();
    constant->remove();
    return builder.insert(constant);
  }
};

// Go fills the dialect in after construction, so dialects may need each other.
Dialect *load(const Declaration &declared, MLIRContext *context) {
  bool fresh = false;
  Dialect *dialect = context->getOrLoadDialect(declared.name, declared.id, [&] {
    fresh = true;
    return std::unique_ptr<Dialect>(new GoDialect(declared, context));
  });
  if (fresh) {
    GfCall call{};
    call.hook = GfHookLoadDialect;
    call.context = wrap(context);
    gf::invoke(declared.callback, call);
  }
  return dialect;
}

GoDialect *dialectOf(MLIRContext *context, MlirStringRef name) {
  return static_cast<GoDialect *>(
      context->getLoadedDialect(unwrap(name).split('.').first));
}

StringRef mnemonic(MlirStringRef name) {
  return unwrap(name).split('.').second;
}

auto verifier(MlirContext context, GfCallback callback) {
  return [=](function_ref<InFlightDiagnostic()> emitError,
             ArrayRef<Attribute> params) -> LogicalResult {
    SmallVector<MlirAttribute> attrs;
    for (Attribute param : params)
      attrs.push_back(wrap(param));
    std::string message;
    GfCall call{};
    call.context = context;
    call.attrs = attrs.data();
    call.numAttrs = attrs.size();
    call.reply = &message;
    if (gf::invoke(callback, call) == GfYes)
      return success();
    return emitError() << message;
  };
}

} // namespace

void *gfDialectDeclare(MlirStringRef name, GfCallback callback) {
  return new Declaration{{}, unwrap(name).str(), callback};
}

bool gfRegistryAdd(MlirDialectRegistry registry, void *declaration) {
  auto *declared = static_cast<Declaration *>(declaration);
  if (unwrap(registry)->getDialectAllocator(declared->name))
    return false;
  unwrap(registry)->insert(declared->id, declared->name,
                           [=](MLIRContext *c) { return load(*declared, c); });
  return true;
}

void gfDefineType(MlirContext context, MlirStringRef name, GfCallback verify) {
  GoDialect *dialect = dialectOf(unwrap(context), name);
  dialect->registerDynamicType(DynamicTypeDefinition::get(
      mnemonic(name), dialect, verifier(context, verify)));
}

void gfDefineAttr(MlirContext context, MlirStringRef name, GfCallback verify) {
  GoDialect *dialect = dialectOf(unwrap(context), name);
  dialect->registerDynamicAttr(DynamicAttrDefinition::get(
      mnemonic(name), dialect, verifier(context, verify)));
}

MlirType gfDefinedType(MlirStringRef name, MlirAttribute params) {
  auto array = cast<ArrayAttr>(unwrap(params));
  auto *definition =
      dialectOf(array.getContext(), name)->lookupTypeDefinition(mnemonic(name));
  return wrap(definition ? DynamicType::get(definition, array.getValue())
                         : Type());
}

MlirAttribute gfDefinedAttr(MlirStringRef name, MlirAttribute params) {
  auto array = cast<ArrayAttr>(unwrap(params));
  auto *definition =
      dialectOf(array.getContext(), name)->lookupAttrDefinition(mnemonic(name));
  return wrap(definition ? DynamicAttr::get(definition, array.getValue())
                         : Attribute());
}

MlirAttribute gfDefinedTypeParams(MlirType type) {
  auto defined = cast<DynamicType>(unwrap(type));
  return wrap(ArrayAttr::get(defined.getContext(), defined.getParams()));
}

MlirAttribute gfDefinedAttrParams(MlirAttribute attr) {
  auto defined = cast<DynamicAttr>(unwrap(attr));
  return wrap(ArrayAttr::get(defined.getContext(), defined.getParams()));
}
