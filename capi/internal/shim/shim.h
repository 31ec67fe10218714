// The C interface of the shim. Package capi documents each function's contract.
#pragma once

#include <mlir-c/Diagnostics.h>
#include <mlir-c/IR.h>
#include <mlir-c/Rewrite.h>

#ifdef __cplusplus
extern "C" {
#endif

// Callbacks. Every call into Go passes one GfCall; the hook says why.

typedef uintptr_t GfCallback;

enum {
  GfHookOnly, // the callback has a single purpose
  GfHookLoadDialect,
  GfHookMaterialize,
  GfHookVerifyStructure,
  GfHookVerify,
  GfHookVerifySymbolUses,
  GfHookFold,
  GfHookCanonicalize,
  GfHookLegality,
  GfHookConvertType,
};

enum { GfNo, GfYes, GfUndecided };

typedef struct {
  int hook;
  MlirContext context;
  MlirOperation op;
  MlirBlock block;
  MlirRewriterBase rewriter;
  MlirRewritePatternSet patterns;
  MlirDiagnostic diagnostic;
  MlirLocation location;
  MlirType type;
  MlirAttribute *attrs;
  intptr_t numAttrs;
  MlirValue *values;
  intptr_t numValues;
  MlirAttribute *folded; // numValues slots, filled by a fold
  MlirStringRef *strings;
  intptr_t numStrings;
  void *reply; // written by gfReply
} GfCall;

void gfSetDispatcher(int (*dispatch)(GfCallback, GfCall *));
void gfReply(GfCall *call, MlirStringRef text);

// IR.

enum {
  GfTraitTerminator = 1 << 0,
  GfTraitIsolatedFromAbove = 1 << 1,
  GfTraitNoTerminator = 1 << 2,
  GfTraitSymbol = 1 << 3,
  GfTraitSymbolTable = 1 << 4,
  GfTraitConstantLike = 1 << 5,
  GfTraitCommutative = 1 << 6,
  GfTraitPure = 1 << 7,
  GfTraitRecursiveEffects = 1 << 8,
};

// A null `before` is the end of the block; a null rewriter is not notified.
typedef struct {
  MlirRewriterBase rewriter;
  MlirBlock block;
  MlirOperation before;
} GfInsertion;

MlirContext gfContextCreate(MlirDialectRegistry registry);
bool gfContextIsThreaded(MlirContext context);
bool gfDialectIsLoaded(MlirContext context, MlirStringRef name);
uint64_t gfCaptureDiagnostics(MlirContext context, GfCallback callback);
void gfEmitError(MlirLocation location, MlirStringRef message,
                 MlirLocation *noteLocations, MlirAttribute notes);
MlirOperation gfParse(MlirContext context, MlirStringRef source,
                      MlirStringRef name);
MlirLocation gfFindFileLocation(MlirLocation location);
MlirStringRef gfTypeKind(MlirType type);
MlirStringRef gfAttributeKind(MlirAttribute attr);
MlirAttribute gfIntegerAttr(MlirType type, int64_t value);
int64_t gfIntegerAttrValue(MlirAttribute attr);
MlirOperation gfOperationRoot(MlirOperation op);
unsigned gfOperationTraits(MlirOperation op);
MlirOperation gfBlockTerminator(MlirBlock block);
MlirOperation gfLookupSymbol(MlirOperation from, MlirStringRef name);
bool gfAttributesFit(MlirStringRef name, MlirLocation location,
                     MlirAttribute attrs);
void gfRemoveAttribute(MlirOperation op, MlirStringRef name);
MlirOperation gfCreate(GfInsertion at, MlirStringRef name,
                       MlirLocation location, MlirValue *operands,
                       intptr_t numOperands, MlirType *results,
                       intptr_t numResults, MlirAttribute attrs,
                       intptr_t numRegions);
MlirOperation gfClone(GfInsertion at, MlirOperation op, MlirValue *from,
                      MlirValue *to, intptr_t numMapped);
void gfMove(GfInsertion at, MlirOperation op);

// Dialects.

enum { GfEffectRead, GfEffectWrite, GfEffectAllocate, GfEffectFree };
enum { GfOnAnything = -1, GfOnResults = -2 };

typedef struct {
  MlirStringRef name;
  GfCallback callback;
  unsigned traits;
  bool hasResults, hasFold;
  MlirAttribute operands, properties, regions; // arrays of names
  MlirAttribute variadic; // array<i32>: nonzero for a variadic operand group
  MlirAttribute effects;  // array<i32>: pairs of effect and operand group
} GfOpDeclaration;

void *gfDialectDeclare(MlirStringRef name, GfCallback callback);
bool gfRegistryAdd(MlirDialectRegistry registry, void *declaration);
void gfDefineOp(MlirContext context, GfOpDeclaration op);
void gfDefineType(MlirContext context, MlirStringRef name, GfCallback verify);
void gfDefineAttr(MlirContext context, MlirStringRef name, GfCallback verify);
MlirType gfDefinedType(MlirStringRef name, MlirAttribute params);
MlirAttribute gfDefinedAttr(MlirStringRef name, MlirAttribute params);
MlirAttribute gfDefinedTypeParams(MlirType type);
MlirAttribute gfDefinedAttrParams(MlirAttribute attr);

// Patterns. The drivers empty the set that they are given.

void gfAddPattern(MlirRewritePatternSet set, MlirStringRef root,
                  unsigned benefit, GfCallback rewrite);
bool gfApplyGreedily(MlirOperation op, MlirRewritePatternSet set);
void gfApplyOnce(MlirOperation op, MlirRewritePatternSet set);
void *gfConversionCreate(MlirContext context, GfCallback callback,
                         bool functions);
void gfConversionAddPattern(void *conversion, MlirStringRef root,
                            unsigned benefit, GfCallback rewrite);
bool gfConversionApply(void *conversion, MlirOperation op, bool full);
void gfConversionDestroy(void *conversion);

// Passes and tools.

bool gfPassExists(MlirStringRef name);
void *gfPassDeclare(MlirStringRef name, MlirStringRef doc, MlirStringRef anchor,
                    GfCallback callback);
void gfPassAddOption(void *pass, MlirStringRef name, MlirStringRef doc,
                     MlirStringRef initial);
void gfPassAddDependency(void *pass, MlirStringRef dialect);
void gfRegisterPass(void *pass);
void gfRegisterPipeline(void *pass);
int gfOptMain(int argc, char **argv, MlirDialectRegistry registry);
bool gfIsUsableCPU(const char *triple, const char *cpu);

#ifdef __cplusplus
}
#endif
