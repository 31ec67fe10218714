// The threads that help with kernels. They are not goroutines: while all of Go's processors are in
// C, its monitor thread keeps waking to take one back, which slows a short kernel by a fifth.

#define _GNU_SOURCE
#include "crew.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  MAX_HELPERS = 1024,
  // How long a thread waits awake. Waking one that sleeps takes about as long, and a loop's kernels come sooner.
  PATIENCE_NS = 200000,
  // A run is this part of what is left of a portion: long at first, which keeps memory
  // streaming, and short toward the end, so that the threads finish together.
  RUN_PARTS = 4,
};

// The chunks that one thread begins with. It then mostly gets the same rows in each kernel, and finds them in its caches.
typedef struct {
  _Alignas(64) _Atomic int64_t next;
  int64_t end;
} Portion;

typedef struct {
  void (*kernel)(const uint64_t *, int64_t, int64_t);
  const uint64_t *slots;
  const int64_t *bounds;
  int64_t longest;
  const int32_t *stop;
  int threads;
  Portion *portions;
} Job;

// A caller takes a helper from FREE to POSTED, and back from that or from DONE. The helper does the rest.
enum { FREE, CLAIMED, POSTED, RUNNING, DONE };

typedef struct {
  _Alignas(64) atomic_int state;
  atomic_int sleepers;
  // These belong to whoever has claimed it.
  bool started;
  int own;
  Job *job;
} Helper;

static Helper helpers[MAX_HELPERS];

// drain empties one portion, and then helps with the others.
static void drain(const Job *job, int own) {
  for (int i = 0; i < job->threads; i++) {
    Portion *portion = &job->portions[(own + i) % job->threads];
    for (int64_t left; (left = portion->end - portion->next) > 0 && !__atomic_load_n(job->stop, __ATOMIC_RELAXED);) {
      int64_t length = left < RUN_PARTS ? 1 : left / RUN_PARTS;
      length = length < job->longest ? length : job->longest;
      int64_t first = atomic_fetch_add(&portion->next, length);
      int64_t last = first + length < portion->end ? first + length : portion->end;
      if (first < last && job->bounds[first] < job->bounds[last])
        job->kernel(job->slots, job->bounds[first], job->bounds[last]);
    }
  }
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void await(Helper *helper, int wanted) {
  for (int64_t since = nanoseconds();;) {
    int state = helper->state;
    if (state == wanted)
      return;
    if (nanoseconds() - since < PATIENCE_NS) {
      sched_yield();
      continue;
    }
    helper->sleepers++;
    syscall(SYS_futex, &helper->state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
    helper->sleepers--;
    since = nanoseconds();
  }
}

static void announce(Helper *helper, int state) {
  helper->state = state;
  if (helper->sleepers > 0)
    syscall(SYS_futex, &helper->state, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static bool advance(Helper *helper, int from, int to) { return atomic_compare_exchange_strong(&helper->state, &from, to); }

static void *help(void *self) {
  for (Helper *helper = self;;) {
    await(helper, POSTED);
    if (advance(helper, POSTED, RUNNING)) {
      drain(helper->job, helper->own);
      announce(helper, DONE);
    }
  }
  return NULL;
}

// start leaves all signals to Go's own threads. If it fails, the others take the helper's portion.
static bool start(Helper *helper) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = pthread_create(&thread, NULL, help, helper) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (started)
    pthread_detach(thread);
  return started;
}

void gf_share_kernel(void *kernel, const uint64_t *slots, const int64_t *bounds, int64_t chunks, int64_t longest,
                     int threads, const int32_t *stop) {
  threads = threads <= MAX_HELPERS ? threads : MAX_HELPERS + 1;
  Portion portions[threads];
  Helper *claimed[threads];
  Job job = {kernel, slots, bounds, longest, stop, threads, portions};
  for (int i = 0; i < threads; i++) {
    atomic_init(&portions[i].next, chunks * i / threads);
    portions[i].end = chunks * (i + 1) / threads;
  }
  int count = 0;
  for (Helper *helper = helpers; helper < helpers + MAX_HELPERS && count + 1 < threads; helper++) {
    if (!advance(helper, FREE, CLAIMED))
      continue;
    claimed[count++] = helper;
    helper->job = &job;
    helper->own = count;
    helper->started = helper->started || start(helper);
    announce(helper, POSTED);
  }
  drain(&job, 0);
  for (int i = 0; i < count; i++) {
    if (!advance(claimed[i], POSTED, FREE)) {
      await(claimed[i], DONE);
      claimed[i]->state = FREE;
    }
  }
}
