/* The loops of arch/key_loops.h for keys of KEY_BITS bits. It includes this once for each width.
 * The elements that do not fill a last vector go through the same code, in a partial one. */
#define KEY EXPAND_AND_PASTE(int, KEY_BITS, _t)
#define UNSIGNED_KEY EXPAND_AND_PASTE(uint, KEY_BITS, _t)
#define LEAST_KEY EXPAND_AND_PASTE(INT, KEY_BITS, _MIN)
#define GREATEST_KEY EXPAND_AND_PASTE(INT, KEY_BITS, _MAX)
#define KEYS FOR_WIDTH(key_vector)
#define UNSIGNED_KEYS FOR_WIDTH(unsigned_key_vector)
#define LANES (VECTOR_BYTES / sizeof(KEY))
/* So many elements can be counted before a lane of 8 bits has to be emptied. */
#define COUNTED_AT_ONCE (KEY_BITS == 8 ? UINT8_MAX * LANES : (size_t)KERNEL_COUNT_LIMIT)

typedef KEY KEYS __attribute__((vector_size(VECTOR_BYTES))); /* as a mask, -1 for true */
typedef UNSIGNED_KEY UNSIGNED_KEYS __attribute__((vector_size(VECTOR_BYTES)));

KEY_INLINE KEYS FOR_WIDTH(load)(const KEY *keys, size_t count) {
  KEYS vector = {0};
  memcpy(&vector, keys, count * sizeof *keys);
  return vector;
}

KEY_INLINE void FOR_WIDTH(store)(KEY *keys, size_t count, KEYS vector) {
  memcpy(keys, &vector, count * sizeof *keys);
}

KEY_INLINE KEYS FOR_WIDTH(load_keys)(struct key_coding coding, const KEY *bits, size_t count) {
  KEYS vector = FOR_WIDTH(load)(bits, count);
  return vector ^ (KEY)coding.flip_always ^ ((vector < 0) & (KEY)coding.flip_if_negative);
}

/* Moves the range's first key to the least, so that one signed comparison tests both ends. */
KEY_INLINE KEYS FOR_WIDTH(are_within)(KEYS keys, struct key_range range) {
  UNSIGNED_KEY move = (UNSIGNED_KEY)((uint64_t)LEAST_KEY - (uint64_t)range.first);
  return (KEYS)((UNSIGNED_KEYS)keys + move) < (KEY)((uint64_t)LEAST_KEY + range.count);
}

KEY_INLINE KEYS FOR_WIDTH(choose)(KEYS mask, KEYS chosen, KEYS otherwise) {
  return (mask & chosen) | (~mask & otherwise);
}

KEY_INLINE size_t FOR_WIDTH(total)(UNSIGNED_KEYS counts, size_t lanes) {
  size_t total = 0;
  for (size_t lane = 0; lane < lanes; lane++)
    total += counts[lane];
  return total;
}

TARGET static size_t FOR_WIDTH(count_within)(struct key_coding coding, const void *bytes,
                                             size_t count, struct key_range range) {
  const KEY *bits = bytes;
  size_t whole = count - count % LANES;
  size_t total = 0;
  for (size_t done = 0; done < whole;) {
    UNSIGNED_KEYS counts = {0};
    size_t end = MIN(whole, done + COUNTED_AT_ONCE);
#pragma GCC unroll 4
    for (; done < end; done += LANES)
      counts -= (UNSIGNED_KEYS)FOR_WIDTH(are_within)(
          FOR_WIDTH(load_keys)(coding, bits + done, LANES), range);
    total += FOR_WIDTH(total)(counts, LANES);
  }
  if (whole == count)
    return total;
  KEYS last = FOR_WIDTH(load_keys)(coding, bits + whole, count - whole);
  return total +
         FOR_WIDTH(total)(-(UNSIGNED_KEYS)FOR_WIDTH(are_within)(last, range), count - whole);
}

TARGET static void FOR_WIDTH(count_above)(struct key_coding coding, const void *bytes, size_t count,
                                          const int64_t bounds[KEY_BOUND_COUNT],
                                          int64_t counts[KEY_BOUND_COUNT]) {
  const KEY *bits = bytes;
  size_t whole = count - count % LANES;
  KEYS bound_vectors[KEY_BOUND_COUNT];
  for (int i = 0; i < KEY_BOUND_COUNT; i++)
    bound_vectors[i] = (KEYS){0} + (KEY)bounds[i];
  for (size_t done = 0; done < whole;) {
    UNSIGNED_KEYS above[KEY_BOUND_COUNT] = {0};
    for (size_t end = MIN(whole, done + COUNTED_AT_ONCE); done < end; done += LANES) {
      KEYS keys = FOR_WIDTH(load_keys)(coding, bits + done, LANES);
#pragma GCC unroll 16
      for (int i = 0; i < KEY_BOUND_COUNT; i++)
        above[i] -= (UNSIGNED_KEYS)(keys > bound_vectors[i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < KEY_BOUND_COUNT; i++)
      counts[i] += (int64_t)FOR_WIDTH(total)(above[i], LANES);
  }
  if (whole == count)
    return;
  KEYS last = FOR_WIDTH(load_keys)(coding, bits + whole, count - whole);
  for (int i = 0; i < KEY_BOUND_COUNT; i++)
    counts[i] +=
        (int64_t)FOR_WIDTH(total)(-(UNSIGNED_KEYS)(last > bound_vectors[i]), count - whole);
}

TARGET static void FOR_WIDTH(decode)(struct key_coding coding, void *keys, size_t count) {
  KEY *at = keys;
  for (; count >= LANES; count -= LANES, at += LANES)
    FOR_WIDTH(store)(at, LANES, FOR_WIDTH(load_keys)(coding, at, LANES));
  FOR_WIDTH(store)(at, count, FOR_WIDTH(load_keys)(coding, at, count));
}

KEY_INLINE void FOR_WIDTH(clear_vector)(struct key_folds folds, size_t first, size_t count) {
  FOR_WIDTH(store)((KEY *)folds.lows + first, count, (KEYS){0} + GREATEST_KEY);
  FOR_WIDTH(store)((KEY *)folds.highs + first, count, (KEYS){0} + LEAST_KEY);
  FOR_WIDTH(store)((KEY *)folds.marks + first, count, (KEYS){0});
}

TARGET static void FOR_WIDTH(clear)(struct key_folds folds, size_t first, size_t count) {
  size_t done = 0;
  for (; done + LANES <= count; done += LANES)
    FOR_WIDTH(clear_vector)(folds, first + done, LANES);
  if (done < count)
    FOR_WIDTH(clear_vector)(folds, first + done, count - done);
}

KEY_INLINE void FOR_WIDTH(fold_vector)(struct key_folds folds, size_t first, size_t count,
                                       const KEY *bits, struct key_folding folding) {
  KEY *lows = (KEY *)folds.lows + first;
  KEY *highs = (KEY *)folds.highs + first;
  KEY *marks = (KEY *)folds.marks + first;
  KEYS keys = FOR_WIDTH(load_keys)(folding.coding, bits, count);
  KEYS is_nan = FOR_WIDTH(are_within)(keys, folding.nans);
  KEYS is_aside = FOR_WIDTH(are_within)(keys, folding.set_aside);
  KEYS low = FOR_WIDTH(load)(lows, count);
  KEYS high = FOR_WIDTH(load)(highs, count);
  KEYS mark = FOR_WIDTH(load)(marks, count) | (is_nan & (KEY)MARK_NAN) |
              (is_aside & ~is_nan & (KEY)MARK_SET_ASIDE);
  FOR_WIDTH(store)(lows, count, FOR_WIDTH(choose)((keys < low) & ~is_aside, keys, low));
  FOR_WIDTH(store)(highs, count, FOR_WIDTH(choose)((keys > high) & ~is_aside, keys, high));
  FOR_WIDTH(store)(marks, count, mark);
}

/* For whole vectors. */
KEY_INLINE bool FOR_WIDTH(has_any)(struct key_coding coding, const KEY *bits, size_t count,
                                   struct key_range range) {
  KEYS found = {0};
#pragma GCC unroll 4
  for (size_t done = 0; done < count; done += LANES)
    found |= FOR_WIDTH(are_within)(FOR_WIDTH(load_keys)(coding, bits + done, LANES), range);
  uint64_t words[VECTOR_BYTES / sizeof(uint64_t)];
  uint64_t any = 0;
  memcpy(words, &found, sizeof words);
#pragma GCC unroll 4
  for (size_t i = 0; i < COUNT_OF(words); i++)
    any |= words[i];
  return any != 0;
}

/* For whole vectors with nothing to set aside. Its loop over the lanes becomes two instructions. */
KEY_INLINE void FOR_WIDTH(fold_plainly)(KEY *restrict lows, KEY *restrict highs, size_t count,
                                        const KEY *restrict bits, struct key_coding coding) {
  for (size_t done = 0; done < count; done += LANES) {
    KEY keys[LANES];
    FOR_WIDTH(store)(keys, LANES, FOR_WIDTH(load_keys)(coding, bits + done, LANES));
    for (size_t lane = 0; lane < LANES; lane++) {
      lows[done + lane] = (KEY)MIN(lows[done + lane], keys[lane]);
      highs[done + lane] = (KEY)MAX(highs[done + lane], keys[lane]);
    }
  }
}

TARGET static void FOR_WIDTH(fold)(struct key_folds folds, size_t first, size_t count,
                                   const void *bytes, const struct key_folding *folding) {
  const KEY *bits = bytes;
  struct key_folding own = *folding; /* which the stores cannot be taken to change */
  size_t done = 0;
  while (done + LANES <= count) {
    size_t some = MIN(count - count % LANES - done, CHECKED_AT_ONCE * LANES);
    if (FOR_WIDTH(has_any)(own.coding, bits + done, some, own.set_aside))
      break;
    FOR_WIDTH(fold_plainly)
    ((KEY *)folds.lows + first + done, (KEY *)folds.highs + first + done, some, bits + done,
     own.coding);
    done += some;
  }
  for (; done + LANES <= count; done += LANES)
    FOR_WIDTH(fold_vector)(folds, first + done, LANES, bits + done, own);
  if (done < count)
    FOR_WIDTH(fold_vector)(folds, first + done, count - done, bits + done, own);
}

TARGET static struct key_fold FOR_WIDTH(join)(struct key_folds folds, size_t first, size_t count) {
  const KEY *lows = folds.lows;
  const KEY *highs = folds.highs;
  const UNSIGNED_KEY *marks = folds.marks;
  struct key_fold joined = {.low = GREATEST_KEY, .high = LEAST_KEY};
  for (size_t i = first; i < first + count; i++) {
    joined.low = MIN(joined.low, lows[i]);
    joined.high = MAX(joined.high, highs[i]);
    joined.marks |= (int64_t)marks[i];
  }
  return joined;
}

#undef KEY
#undef UNSIGNED_KEY
#undef LEAST_KEY
#undef GREATEST_KEY
#undef KEYS
#undef UNSIGNED_KEYS
#undef LANES
#undef COUNTED_AT_ONCE
#undef KEY_BITS
