// LLVM ends the process when it generates code for a CPU that it cannot use.

#include "shim.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

bool gfIsUsableCPU(const char *tripleName, const char *cpu) {
  llvm::Triple triple(tripleName);
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  using Info = std::unique_ptr<llvm::MCSubtargetInfo>;
  if (!target ||
      !Info(target->createMCSubtargetInfo(triple, "", ""))->isCPUStringValid(cpu))
    return false;
  return triple.getArch() != llvm::Triple::x86_64 ||
         Info(target->createMCSubtargetInfo(triple, cpu, ""))
             ->checkFeatures("+64bit");
}
