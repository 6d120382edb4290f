// What Swift can't express on the oldest supported systems: atomics, a thread-local and statically
// initialised locks. Apart from tidings_is_dying and the bounds of a stack, Linux and Darwin compile
// the same code.

#ifndef CTIDINGS_H
#define CTIDINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "CTidingsFiles.h"

// MARK: Atomics

static inline uint64_t tidings_load(const uint64_t *_Nonnull word) {
  return __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

static inline void tidings_store(uint64_t *_Nonnull word, uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline uint64_t tidings_fetch_or(uint64_t *_Nonnull word, uint64_t bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_SEQ_CST);
}

static inline uint64_t tidings_fetch_and(uint64_t *_Nonnull word, uint64_t bits) {
  return __atomic_fetch_and(word, bits, __ATOMIC_SEQ_CST);
}

static inline uint64_t tidings_add(uint64_t *_Nonnull word, uint64_t amount) {
  return __atomic_add_fetch(word, amount, __ATOMIC_SEQ_CST);
}

static inline bool tidings_replace(uint64_t *_Nonnull word, uint64_t expected, uint64_t value) {
  return __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

// MARK: Process-wide words

// Padded, so that no other data shares a cache line that every thread reads.
typedef struct {
  _Alignas(128) uint64_t value;
} tidings_padded_word;

extern tidings_padded_word tidings_words[3];

static inline uint64_t *_Nonnull tidings_word(int index) { return &tidings_words[index].value; }

// MARK: Per-thread state

enum { tidings_thread_slot_count = 4 };

extern _Thread_local void *_Nullable tidings_thread_slots[tidings_thread_slot_count];

static inline void *_Nullable tidings_thread_state(int slot) { return tidings_thread_slots[slot]; }

// Fills one of this thread's slots. `destroy` receives the state when the thread exits.
void tidings_set_thread_state(int slot, void *_Nonnull state,
                              void (*_Nonnull destroy)(void *_Nonnull));

// MARK: Locks

// Lock and unlock the mutex that `address` hashes to. The address is never dereferenced.
void tidings_lock(const void *_Nonnull address);
void tidings_unlock(const void *_Nonnull address);

// Waits until `word` can be turned from 0 to 1, and does that.
void tidings_wait_for_latch(uint64_t *_Nonnull word);

// MARK: The rest

// Whether the object's deinit has begun.
bool tidings_is_dying(void *_Nonnull object);

// How many more bytes of stack this thread may use. It leaves a reserve, so it can be negative.
intptr_t tidings_stack_room(void);

void tidings_write_error_line(const char *_Nonnull line);

const char *_Nullable tidings_environment(const char *_Nonnull name);

static inline bool tidings_same_bytes(const void *_Nullable one, const void *_Nullable other,
                                      intptr_t count) {
  return count == 0 || __builtin_memcmp(one, other, (uintptr_t)count) == 0;
}

#endif
