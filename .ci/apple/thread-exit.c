// Fails unless each thread's states are destroyed as it exits, those that a destructor makes included.
// With -femulated-tls, thread-locals are freed before the library's destructor runs, as on Darwin.

#include <pthread.h>
#include <stdio.h>

#include "CTidings.h"

enum { thread_count = 100 };

static int made, destroyed;

static void destroy(void *state) { destroyed++; }

static void make(int slot, void (*destructor)(void *)) {
  if (tidings_thread_state(slot)) return;
  made++;
  tidings_set_thread_state(slot, &made, destructor);
}

static void destroy_and_use_another(void *state) {
  destroy(state);
  make(1, destroy);
}

static void *work(void *argument) {
  make(0, destroy_and_use_another);
  for (int slot = 1; slot < tidings_thread_slot_count; slot++) make(slot, destroy);
  return NULL;
}

// The program needs no Swift runtime but this.
bool swift_isDeallocating(void *object) { return false; }

int main(void) {
  for (int count = 0; count < thread_count; count++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0) return 2;
  }
  printf("%d of %d states were destroyed.\n", destroyed, made);
  return destroyed == made && made == thread_count * (tidings_thread_slot_count + 1) ? 0 : 1;
}
