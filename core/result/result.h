/* What a command has found, before anything decides how it looks. A result is a tree of records,
 * lists and plain values. render/ writes it as JSON or as text, so the two cannot disagree.
 *
 * Everything is allocated in the root's arena. Keys, texts and descriptors are not copied. */
#pragma once

#include "tensor/item.h"
#include "tensor/picture.h"

enum result_kind {
  RESULT_NULL,
  RESULT_NUMBER, /* a flag is a number of kind NUMBER_BOOL */
  RESULT_ADDRESS,
  RESULT_TEXT,
  RESULT_RECORD,
  RESULT_LIST,
  /* JSON has no form for these three, so they belong among the details. */
  RESULT_TENSOR,
  RESULT_ITEM,
  RESULT_PICTURE,
};

struct result;

/* Fills the empty record `row` with row `number`, and returns whether the list may go on. */
typedef bool row_maker(const void *context, size_t number, struct result *row);

/* A list whose rows are made one at a time, while it is being written. */
struct row_source {
  struct request *request;
  size_t count;
  row_maker *make;
  const void *context;
};

struct result {
  enum result_kind kind;
  const char *key;     /* its name in a record; null in a list */
  struct result *next; /* in the same record or list */
  struct arena *arena;
  struct result *details; /* see result_details */
  union {
    struct typed_number number;
    uint64_t address;
    const char *text;
    const struct tensor *tensor;
    const struct item *item;
    const struct picture *picture;
    struct {
      struct result *first, *last; /* null if it is empty, or its rows come from `source` */
      const struct row_source *source;
    };
  };
};

/* ---- Filling one in
 *
 * Each `result_add_` function adds to `parent`, and keeps the order. For a record, `key` names the
 * value, and replaces any that had the same name. For a list, `key` is null. */

/* Returns an empty record. */
struct result *result_create(struct arena *arena);

/* Each returns the empty record or list that it has added. */
struct result *result_add_record(struct result *parent, const char *key);
struct result *result_add_list(struct result *parent, const char *key);

void result_add_null(struct result *parent, const char *key);
void result_add_flag(struct result *parent, const char *key, bool flag);
void result_add_integer(struct result *parent, const char *key, int64_t integer);
void result_add_unsigned(struct result *parent, const char *key, uint64_t integer);
void result_add_real(struct result *parent, const char *key, double real);
void result_add_number(struct result *parent, const char *key, enum number_kind kind,
                       union number number);
void result_add_integers(struct result *parent, const char *key, const int64_t *values, int count);
void result_add_address(struct result *parent, const char *key, uint64_t address);

/* These two add null for the address 0 and for a null text. */
void result_add_optional_address(struct result *parent, const char *key, uint64_t address);
void result_add_text(struct result *parent, const char *key, const char *text);

/* As result_add_text and result_add_record, for a record of very many keys. The key must be one
 * that it does not have. */
void result_append_text(struct result *record, const char *key, const char *text);
struct result *result_append_record(struct result *record, const char *key);

void result_add_tensor(struct result *parent, const char *key, const struct tensor *tensor);
void result_add_item(struct result *parent, const char *key, struct item item);
void result_add_picture(struct result *parent, const char *key, const struct picture *picture);

/* Adds a list that may be too long to hold. The source's context must last as long as the result.
 */
void result_add_rows(struct result *parent, const char *key, struct row_source source);

/* Returns a record for what only the text needs, such as the descriptor behind a row. JSON leaves
 * it out, and the functions below find its values as if they were the result's own. */
struct result *result_details(struct result *result);

/* ---- Reading one */

/* Returns the value called `key`, or null if there is none or it is RESULT_NULL. */
const struct result *result_get(const struct result *record, const char *key);

/* Each gives false, 0 or null where result_get gives null. */
bool result_flag(const struct result *record, const char *key);
int64_t result_integer(const struct result *record, const char *key);
uint64_t result_address(const struct result *record, const char *key);
const char *result_text(const struct result *record, const char *key);
const struct tensor *result_tensor(const struct result *record, const char *key);

/* Returns the first value of the list called `key`, or null. `next` leads to the others. */
const struct result *result_first(const struct result *record, const char *key);

/* Returns how many values a list has. */
size_t result_count(const struct result *list);

/* Calls `visit` with each value of a list until it returns false. This is the only way to read rows
 * that come from a source: each is in scratch memory, and is gone when `visit` returns. */
void result_visit(const struct result *list, bool (*visit)(void *context, const struct result *row),
                  void *context);
