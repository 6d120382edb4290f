// Storage that must exist exactly once in a process, which a header alone can't provide.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "CTidings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

tidings_padded_word tidings_words[3];

// MARK: Per-thread state

_Thread_local void *tidings_thread_slots[tidings_thread_slot_count];

// On Darwin, a thread's thread-locals are gone by the time that a key's destructor runs. So the key's
// value is a list of the thread's states, and the slots are only the quick way to them.
typedef struct owned_state {
  void *state;
  void (*destroy)(void *);
  struct owned_state *next;
} owned_state;

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;

static void thread_did_exit(void *list) {
  // Code that runs from here on gets new states, for which this function is called again.
  for (int slot = 0; slot < tidings_thread_slot_count; slot++) tidings_thread_slots[slot] = NULL;
  for (owned_state *owned = list, *next; owned; owned = next) {
    next = owned->next;
    owned->destroy(owned->state);
    free(owned);
  }
}

static void make_exit_key(void) {
  if (pthread_key_create(&exit_key, thread_did_exit) != 0) {
    tidings_write_error_line("Tidings: the process has no thread-specific key left.");
    abort();
  }
}

void tidings_set_thread_state(int slot, void *state, void (*destroy)(void *)) {
  pthread_once(&exit_key_once, make_exit_key);
  owned_state *owned = malloc(sizeof *owned);
  if (!owned) abort();
  *owned = (owned_state){state, destroy, pthread_getspecific(exit_key)};
  pthread_setspecific(exit_key, owned);
  tidings_thread_slots[slot] = state;
}

// MARK: Locks

enum { lock_bits = 7 };

static struct {
  _Alignas(128) pthread_mutex_t mutex;
} locks[1 << lock_bits] = {[0 ...(1 << lock_bits) - 1] = {PTHREAD_MUTEX_INITIALIZER}};

static pthread_mutex_t *mutex_for(const void *address) {
  // Multiplicative hashing spreads neighbouring allocations over the table.
  return &locks[((uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15u) >> (64 - lock_bits)].mutex;
}

void tidings_lock(const void *address) { pthread_mutex_lock(mutex_for(address)); }

void tidings_unlock(const void *address) { pthread_mutex_unlock(mutex_for(address)); }

void tidings_wait_for_latch(uint64_t *word) {
  for (unsigned tries = 0; tidings_load(word) != 0 || !tidings_replace(word, 0, 1); tries++) {
    // Sleeping, unlike yielding, lets a holder of lower priority run.
    if (tries > 1000) nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
  }
}

// MARK: The stack

static _Thread_local struct {
  bool is_known;
  uintptr_t bottom;
  size_t size;
} stack;

static void find_stack(void) {
  stack.is_known = true;
#if defined(__APPLE__)
  stack.size = pthread_get_stacksize_np(pthread_self());
  stack.bottom = (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - stack.size;
#else
  pthread_attr_t attributes;
  void *bottom;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  if (pthread_attr_getstack(&attributes, &bottom, &stack.size) == 0) stack.bottom = (uintptr_t)bottom;
  pthread_attr_destroy(&attributes);
#endif
}

intptr_t tidings_stack_room(void) {
  if (!stack.is_known) find_stack();
  uintptr_t left = (uintptr_t)__builtin_frame_address(0) - stack.bottom;
  // The bounds are unknown, or this code runs on a stack that is not the thread's own.
  if (left > stack.size) return INTPTR_MAX;
  size_t reserve = stack.size / 4 < 96 * 1024 ? stack.size / 4 : 96 * 1024;
  return (intptr_t)left - (intptr_t)reserve;
}

// MARK: The rest

// Trying a weak reference would answer this too, but that traps for a dying NSObject, and slows
// every later retain of a living object.
#if defined(__APPLE__)
#include <objc/message.h>
#include <objc/runtime.h>

bool tidings_is_dying(void *object) {
  return !((BOOL (*)(void *, SEL))objc_msgSend)(object, sel_registerName("allowsWeakReference"));
}
#else
extern bool swift_isDeallocating(void *object);

bool tidings_is_dying(void *object) { return swift_isDeallocating(object); }
#endif

void tidings_write_error_line(const char *line) { fprintf(stderr, "%s\n", line); }

const char *tidings_environment(const char *name) { return getenv(name); }
