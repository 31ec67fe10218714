// Passes and pipelines written in Go, and the mlir-opt driver.

#include "support.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using detail::PassOptions;

namespace {

// A pass or pipeline. Like the registry, it lives as long as the process.
struct Declaration {
  struct Option {
    std::string name, doc, initial;
  };
  SelfOwningTypeID id;
  std::string name, doc, anchor;
  GfCallback callback;
  std::vector<Option> options;
  std::vector<std::string> dialects;
};

// The values of the declared options in one use of a pass or pipeline.
template <typename Option> struct OptionValues {
  std::vector<std::unique_ptr<Option>> values;

  template <typename Owner>
  OptionValues(Owner &owner, const Declaration &declared) {
    for (const Declaration::Option &option : declared.options)
      values.push_back(std::make_unique<Option>(owner, option.name,
                                                llvm::cl::desc(option.doc),
                                                llvm::cl::init(option.initial)));
  }

  bool passTo(GfCallback callback, GfCall call) const {
    SmallVector<MlirStringRef> strings;
    for (const auto &value : values)
      strings.push_back(wrap(StringRef(value->getValue())));
    call.strings = strings.data();
    call.numStrings = strings.size();
    return gf::invoke(callback, call) == GfYes;
  }
};

struct GoPass : Pass {
  const Declaration &declared;
  OptionValues<Option<std::string>> options;

  explicit GoPass(const Declaration &d)
      : Pass(d.id, d.anchor.empty() ? std::nullopt
                                    : std::optional<StringRef>(d.anchor)),
        declared(d), options(*this, d) {}

  StringRef getName() const final { return declared.name; }
  StringRef getArgument() const final { return declared.name; }
  StringRef getDescription() const final { return declared.doc; }

  bool canScheduleOn(RegisteredOperationName op) const final {
    return declared.anchor.empty() || op.getStringRef() == declared.anchor;
  }

  std::unique_ptr<Pass> clonePass() const final {
    return std::make_unique<GoPass>(declared);
  }

  // getDependentDialects needs each dialect's TypeID, which a name does not
  // give. This too runs before the pass manager starts its threads.
  LogicalResult initialize(MLIRContext *context) final {
    for (const std::string &dialect : declared.dialects)
      if (!context->getOrLoadDialect(dialect))
        return emitError(UnknownLoc::get(context))
               << "pass " << declared.name << " depends on dialect '" << dialect
               << "', which is not registered";
    return success();
  }

  void runOnOperation() final {
    if (!options.passTo(declared.callback, gf::callAbout(getOperation())))
      signalPassFailure();
  }
};

struct PipelineOptions : PassOptions {
  OptionValues<Option<std::string>> values;
  explicit PipelineOptions(const Declaration &d) : values(*this, d) {}
};

LogicalResult expand(const Declaration &declared, OpPassManager &manager,
                     StringRef optionText,
                     function_ref<LogicalResult(const Twine &)> fail) {
  std::string problem, reply;
  llvm::raw_string_ostream problems(problem);
  PipelineOptions options(declared);
  if (failed(options.parseFromString(optionText, problems)))
    return fail(problem);
  GfCall call{};
  call.reply = &reply;
  if (!options.values.passTo(declared.callback, call))
    return fail(reply);
  if (failed(parsePassPipeline(reply, manager, problems)))
    return fail(problem);
  return success();
}

Declaration &declaration(void *pass) {
  return *static_cast<Declaration *>(pass);
}

} // namespace

bool gfPassExists(MlirStringRef name) {
  return PassInfo::lookup(unwrap(name)) ||
         PassPipelineInfo::lookup(unwrap(name));
}

void *gfPassDeclare(MlirStringRef name, MlirStringRef doc, MlirStringRef anchor,
                    GfCallback callback) {
  return new Declaration{
      {}, unwrap(name).str(), unwrap(doc).str(), unwrap(anchor).str(), callback};
}

void gfPassAddOption(void *pass, MlirStringRef name, MlirStringRef doc,
                     MlirStringRef initial) {
  declaration(pass).options.push_back(
      {unwrap(name).str(), unwrap(doc).str(), unwrap(initial).str()});
}

void gfPassAddDependency(void *pass, MlirStringRef dialect) {
  declaration(pass).dialects.push_back(unwrap(dialect).str());
}

void gfRegisterPass(void *pass) {
  registerPass([=] { return std::make_unique<GoPass>(declaration(pass)); });
}

void gfRegisterPipeline(void *pass) {
  registerPassPipeline(
      declaration(pass).name, declaration(pass).doc,
      [=](OpPassManager &manager, StringRef options,
          function_ref<LogicalResult(const Twine &)> fail) {
        return expand(declaration(pass), manager, options, fail);
      },
      [=](function_ref<void(const PassOptions &)> describe) {
        describe(PipelineOptions(declaration(pass)));
      });
}

int gfOptMain(int argc, char **argv, MlirDialectRegistry registry) {
  return asMainReturnCode(
      MlirOptMain(argc, argv, "MLIR optimizer driver\n", *unwrap(registry)));
}
