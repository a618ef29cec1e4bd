// Lab 08: the list, and what the steps are given with it. The handout has a picture.
#pragma once

#include <cuda_runtime.h>

// Slot 0 holds no element. next[anchor] is the first node, and the last node's next is anchor.
constexpr int anchor = 0;

// The arrays are on the device and have `capacity` entries each. Kernels take the struct by value.
struct List {
  int* values;          // By slot. Garbage where the slot is not live.
  int* next;            // By slot. Garbage where the slot is not live, except at the anchor.
  unsigned char* live;  // By slot: 1 if it holds an element, and otherwise 0, as at the anchor.
  int* free_slots;      // A stack of slots that were erased. Its top is free_slots[free_count - 1].

  int size;        // How many elements there are.
  int free_count;  // How many slots are on the stack.
  int used;        // The bump pointer, 1 + size + free_count. Slots from here on are fresh.
  int capacity;    // How many slots there are, with the anchor.
};

// Four device arrays of capacity + 1 ints each, for anything you like. They start as garbage.
struct Scratch {
  int* a;
  int* b;
  int* c;
  int* d;
};

// What to insert. Elements below `limit` become parents, and their children follow them.
struct Insertion {
  static constexpr int varying = -1;

  int limit;
  int count;  // Of children for each parent, or `varying`.

  __host__ __device__ int children_of(int value) const {
    if (value >= limit) return 0;
    return count == varying ? value % 5 : count;
  }

  // The value of a parent's child number i, from 0.
  __host__ __device__ int child_value(int parent_value, int i) const {
    return parent_value / 2 + i;
  }
};

// What to erase.
struct Erasure {
  int limit;

  __host__ __device__ bool removes(int value) const { return value < limit; }
};
