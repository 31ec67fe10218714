// Patterns written in Go, and the drivers that apply them.

#include "support.h"

#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace {

LogicalResult rewriteInGo(GfCallback callback, Operation *op,
                          ValueRange operands, RewriterBase &rewriter) {
  SmallVector<MlirValue> values;
  for (Value operand : operands)
    values.push_back(wrap(operand));
  GfCall call = gf::callAbout(op);
  call.rewriter = {&rewriter};
  call.values = values.data();
  call.numValues = values.size();
  return success(gf::invoke(callback, call) == GfYes);
}

struct GoPattern : RewritePattern {
  using RewritePattern::MatchAnyOpTypeTag;
  GfCallback callback;

  template <typename Root>
  GoPattern(Root root, unsigned benefit, MLIRContext *context, GfCallback go)
      : RewritePattern(root, benefit, context), callback(go) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const final {
    return rewriteInGo(callback, op, op->getOperands(), rewriter);
  }
};

struct GoConversionPattern : ConversionPattern {
  GfCallback callback;

  template <typename Root>
  GoConversionPattern(const TypeConverter &types, Root root, unsigned benefit,
                      MLIRContext *context, GfCallback go)
      : ConversionPattern(types, root, benefit, context), callback(go) {}

  LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                ConversionPatternRewriter &r) const final {
    return rewriteInGo(callback, op, operands, r);
  }
};

// Adds a pattern for the ops named root, or for all ops if root is empty.
template <typename P, typename... Prefix>
void addPattern(RewritePatternSet &set, StringRef root, unsigned benefit,
                GfCallback callback, const Prefix &...prefix) {
  if (root.empty())
    set.add(std::make_unique<P>(prefix..., GoPattern::MatchAnyOpTypeTag(),
                                benefit, set.getContext(), callback));
  else
    set.add(std::make_unique<P>(prefix..., root, benefit, set.getContext(),
                                callback));
}

RewritePatternSet &patternSet(MlirRewritePatternSet set) {
  return *static_cast<RewritePatternSet *>(set.ptr);
}

struct Conversion {
  TypeConverter types;
  ConversionTarget target;
  RewritePatternSet patterns;

  explicit Conversion(MLIRContext *context)
      : target(*context), patterns(context) {}
};

} // namespace

void gfAddPattern(MlirRewritePatternSet set, MlirStringRef root,
                  unsigned benefit, GfCallback rewrite) {
  addPattern<GoPattern>(patternSet(set), unwrap(root), benefit, rewrite);
}

bool gfApplyGreedily(MlirOperation op, MlirRewritePatternSet set) {
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(
      GreedySimplifyRegionLevel::Normal);
  FrozenRewritePatternSet frozen(std::move(patternSet(set)));
  return succeeded(applyPatternsGreedily(unwrap(op), frozen, config));
}

void gfApplyOnce(MlirOperation op, MlirRewritePatternSet set) {
  walkAndApplyPatterns(unwrap(op), std::move(patternSet(set)));
}

void *gfConversionCreate(MlirContext context, GfCallback callback,
                         bool functions) {
  auto *conversion = new Conversion(unwrap(context));
  conversion->types.addConversion([=](Type type) -> std::optional<Type> {
    GfCall call{};
    call.hook = GfHookConvertType;
    call.context = context;
    call.type = wrap(type);
    return gf::invoke(callback, call) == GfYes ? unwrap(call.type) : Type();
  });
  conversion->target.markUnknownOpDynamicallyLegal(
      [=](Operation *op) -> std::optional<bool> {
        GfCall call = gf::callAbout(op, GfHookLegality);
        int answer = gf::invoke(callback, call);
        if (answer == GfUndecided)
          return std::nullopt;
        return answer == GfYes;
      });
  if (functions) {
    populateAnyFunctionOpInterfaceTypeConversionPattern(conversion->patterns,
                                                        conversion->types);
    populateCallOpTypeConversionPattern(conversion->patterns, conversion->types);
    populateReturnOpTypeConversionPattern(conversion->patterns,
                                          conversion->types);
  }
  return conversion;
}

void gfConversionAddPattern(void *handle, MlirStringRef root, unsigned benefit,
                            GfCallback rewrite) {
  auto *conversion = static_cast<Conversion *>(handle);
  addPattern<GoConversionPattern>(conversion->patterns, unwrap(root), benefit,
                                  rewrite, conversion->types);
}

bool gfConversionApply(void *handle, MlirOperation op, bool full) {
  auto *conversion = static_cast<Conversion *>(handle);
  FrozenRewritePatternSet frozen(std::move(conversion->patterns));
  ConversionConfig config;
  config.buildMaterializations = false;
  return succeeded(
      full ? applyFullConversion(unwrap(op), conversion->target, frozen, config)
           : applyPartialConversion(unwrap(op), conversion->target, frozen,
                                    config));
}

void gfConversionDestroy(void *conversion) {
  delete static_cast<Conversion *>(conversion);
}
