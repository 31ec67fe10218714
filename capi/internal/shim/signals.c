#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stddef.h>

// LLVM installs its signal handlers once, on first need. If that happens after
// the Go runtime has started, a nil dereference in Go is no longer a
// recoverable panic. So this makes it happen first. Only the handlers for
// faults stay, to give a stack dump for a crash in C++: the other signals
// belong to the program, or to the host that loaded this library.
__attribute__((constructor(101))) static void installBeforeGo(void) {
  static const int kept[] = {SIGHUP,  SIGINT,  SIGTERM, SIGQUIT, SIGUSR1,
                             SIGUSR2, SIGPIPE, SIGSYS,  SIGXCPU, SIGXFSZ};
  enum { count = sizeof kept / sizeof kept[0] };
  struct sigaction before[count];
  for (int i = 0; i < count; i++)
    sigaction(kept[i], NULL, &before[i]);
  LLVMEnablePrettyStackTrace();
  for (int i = 0; i < count; i++)
    sigaction(kept[i], &before[i], NULL);
}
