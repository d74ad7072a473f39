/* tensorloupe's C interface. A host (a debugger, or the tensorloupe executable) fills in
 * `struct tl_host`, creates a session, and hands it command lines and values.
 *
 * A session belongs to one thread at a time. Text that a function returns belongs to the session
 * and lasts until the next call on it. */
#ifndef TENSORLOUPE_H
#define TENSORLOUPE_H

#include <stddef.h>
#include <stdint.h>

#define TL_VERSION "0.1.0"
#define TL_EXPORT __attribute__((visibility("default")))

enum { TL_MESSAGE_MAX = 512, TL_NAME_MAX = 1024, TL_PATH_MAX = 4096, TL_VALUE_MAX = 256 };

enum tl_status { TL_OK, TL_FAILED, TL_INTERRUPTED };

/* Passed to every callback. `status` arrives as TL_INTERRUPTED, so that a callback which never
 * got to run (Ctrl-C can do that to Python) is not taken for a success. */
struct tl_call {
  void *context;
  int32_t status;
  char message[TL_MESSAGE_MAX];
};

enum tl_target_kind {
  TL_TARGET_NONE,
  TL_TARGET_RUNNING,
  TL_TARGET_PROCESS, /* stopped; read directly if this machine shows that the host traces it */
  TL_TARGET_REMOTE,
  TL_TARGET_REPLAY,
  TL_TARGET_CORE,
};

struct tl_target {
  int32_t kind;
  int32_t pid;
  uint64_t generation; /* changes whenever the process or its set of modules does */
  char core_path[TL_PATH_MAX];
  char sysroot[TL_PATH_MAX]; /* the folder that has the files that the core names; may be empty */
};

struct tl_module {
  uint64_t base; /* the address of its ELF header */
  char path[TL_PATH_MAX];
};

/* A host's handle for a type, valid for the current call into the session. 0 is no type. */
typedef uint64_t tl_type;

enum tl_type_kind {
  TL_TYPE_OTHER,
  TL_TYPE_BOOL,
  TL_TYPE_SIGNED,
  TL_TYPE_UNSIGNED,
  TL_TYPE_FLOAT,
  TL_TYPE_ENUM,
  TL_TYPE_POINTER,
  TL_TYPE_REFERENCE,
  TL_TYPE_ARRAY,
  TL_TYPE_STRUCT,
};

/* A type with its typedefs and qualifiers removed. A struct with no name takes its typedef's. */
struct tl_type_info {
  int32_t kind;
  uint32_t member_count; /* bases, then data members; or enumerators */
  uint64_t size;         /* 0 for an incomplete type */
  /* What a pointer, reference or array refers to; or the integer type that an enum is stored as, if
   * the host knows it. */
  tl_type target;
  char name[TL_NAME_MAX];
};

struct tl_member {
  tl_type type;      /* 0 for a static member */
  int64_t position;  /* the offset in bits, or an enumerator's value */
  uint32_t bit_size; /* 0 unless it is a bit field */
  int32_t is_base;
  char name[TL_NAME_MAX];
};

/* A value in the target's memory, or (from a register, or a call's result) a copy of its bytes. */
struct tl_value {
  tl_type type;
  uint64_t address;
  uint32_t byte_count; /* 0 when `address` is to be used */
  uint8_t bytes[TL_VALUE_MAX];
};

struct tl_region {
  uint64_t start, end;
  int32_t writable;
};

struct tl_frame {
  uint64_t pc, sp;
  char function[TL_NAME_MAX]; /* empty if it is not known */
};

/* The members of a siginfo_t: `si_signo`, `si_code` and `si_addr`. */
struct tl_signal {
  int32_t number, code;
  uint64_t address;
};

/* The GPUs of a debugger that has some, as cuda-gdb does. */
struct tl_gpu {
  int32_t is_dump;       /* it has opened a CUDA core dump, and no device is running */
  uint32_t kernel_count; /* of those that are on the GPUs */
};

/* The GPU's thread that a debugger has selected. */
struct tl_kernel {
  uint32_t device;
  uint32_t exception; /* a CUDBGException_t; 0 for none */
  uint32_t block[3], thread[3];
  uint32_t active_count;   /* of the threads in its warp that are at the same instruction */
  uint64_t pc;             /* of the exception, if there is one */
  uint64_t kernel_pc;      /* an address in the kernel itself, rather than in what that calls */
  char cubin[TL_PATH_MAX]; /* a file that has the kernel, at the address where it was loaded */
};

struct tl_variable {
  struct tl_value value;
  char name[TL_NAME_MAX];
};

/* Callbacks are only ever added at the end. One that is null, or beyond `size`, fails. */
struct tl_host {
  size_t size;
  void *context;
  void (*identify)(struct tl_call *, struct tl_target *);
  /* Fails when `index` is past the last module. */
  void (*describe_module)(struct tl_call *, uint32_t index, struct tl_module *);
  /* Reads all of the range or fails. */
  void (*read_memory)(struct tl_call *, uint64_t address, void *buffer, uint64_t size);
  /* Fails if the program itself could not read the address, though a debugger may. */
  void (*check_readable)(struct tl_call *, uint64_t address);
  /* Must run nothing in the target. A reference comes back as the value that it refers to. */
  void (*evaluate)(struct tl_call *, const char *expression, struct tl_value *);
  void (*find_type)(struct tl_call *, const char *name, tl_type *);
  void (*describe_type)(struct tl_call *, tl_type, struct tl_type_info *);
  void (*describe_member)(struct tl_call *, tl_type, uint32_t index, struct tl_member *);
  /* Answers TL_INTERRUPTED if the user has asked to stop. */
  void (*poll)(struct tl_call *);
  /* Shows a line at once, apart from the command's result. */
  void (*show_progress)(struct tl_call *, const char *line);
  /* Writes all of the range or fails. Only `tensor set` calls it. */
  void (*write_memory)(struct tl_call *, uint64_t address, const void *bytes, uint64_t size);
  /* Sets a breakpoint, pending if need be, whose every hit calls tl_trace_hit with `trace`. */
  void (*set_trace)(struct tl_call *, const char *location, uint32_t trace, int32_t *number);
  /* A template argument that is a type, or else the type of the one that is a value. */
  void (*describe_argument)(struct tl_call *, tl_type, uint32_t index, tl_type *);
  /* The readable memory, in order. Fails when `index` is past the last region. */
  void (*describe_region)(struct tl_call *, uint32_t index, struct tl_region *);
  /* The selected thread's frames from the innermost, 0. Fails past the last that it can find. */
  void (*describe_frame)(struct tl_call *, uint32_t level, struct tl_frame *);
  /* Of a vector register, gives the lowest 64 bits. */
  void (*read_register)(struct tl_call *, uint32_t level, const char *name, uint64_t *value);
  /* The signal that has stopped the selected thread of a live program. Fails if none has. */
  void (*describe_signal)(struct tl_call *, struct tl_signal *);
  /* Gives the path of the module that declares what `evaluate` finds for `name`, and need not give
   * its base. Fails if that is one of the selected frame's locals, arguments or members. */
  void (*find_declaring_module)(struct tl_call *, const char *name, struct tl_module *);
  /* Fails unless it has a GPU that can be read now. The next three are called only if it has. */
  void (*describe_gpu)(struct tl_call *, struct tl_gpu *);
  /* Reads all of the range of global memory or fails. */
  void (*read_gpu_memory)(struct tl_call *, uint64_t address, void *buffer, uint64_t size);
  /* Fails if a thread of the host is selected. */
  void (*describe_kernel)(struct tl_call *, struct tl_kernel *);
  /* Reads that kernel's parameters, where `address` counts from the start of its constant bank. */
  void (*read_parameters)(struct tl_call *, uint64_t address, void *buffer, uint64_t size);
  /* Sets one breakpoint, shown as `title`, that stands for any number of places. At first they are
   * the starts of the `functions`, whose names have spaces between them, whenever those are loaded.
   * Every hit calls tl_catch_hit with `trace`. */
  void (*set_catch)(struct tl_call *, const char *title, const char *functions, uint32_t trace,
                    int32_t *number);
  /* Adds places to it for as long as this process lasts, or takes them away. Adding one that it
   * has, or taking one that it has not, does nothing. It may be called during tl_catch_hit. */
  void (*change_catch)(struct tl_call *, uint32_t trace, const uint64_t *addresses, uint32_t count,
                       int32_t are_wanted);
  /* Gives a number that changes whenever a live program has run or its memory has been written.
   * Fails if that cannot be vouched for, as when any thread is running. What is learnt from memory
   * is kept for as long as the number stays the same. */
  void (*identify_stop)(struct tl_call *, uint64_t *number);
  /* The locals and arguments of the frame that `describe_frame` has just given, from the innermost
   * block; or if `of_file`, the variables of its source file. Only those that have values count,
   * and they are asked for in order, from 0. Fails past the last. */
  void (*describe_variable)(struct tl_call *, uint32_t level, int32_t of_file, uint32_t index,
                            struct tl_variable *);
  /* Gives the whole of a name that is too long for `struct tl_type_info`. Fails unless it fits in
   * `size` bytes, with a zero after it. */
  void (*name_type)(struct tl_call *, tl_type, char *name, uint64_t size);
};

struct tl_session;

/* Copies `host`. Returns null if memory runs out. */
TL_EXPORT struct tl_session *tl_session_create(const struct tl_host *host);
TL_EXPORT void tl_session_destroy(struct tl_session *session);

/* Runs what follows the word `tensor`. `text` receives the output, or the error. */
TL_EXPORT enum tl_status tl_run(struct tl_session *session, const char *line, const char **text);

/* Whether the last answer lacks something, because memory was missing or made no sense. */
TL_EXPORT int tl_was_partial(const struct tl_session *session);

/* Formats a value whose type has a printer. `alone` says that the user asked for this value
 * by itself. It fails only if the target cannot be looked at just now. */
TL_EXPORT enum tl_status tl_format(struct tl_session *session, const struct tl_value *value,
                                   int alone, const char **text);

/* A node of the tree that an IDE expands a value into: the positions that lead to it, and how many
 * of its children to describe. No node has more than 150. */
struct tl_branch {
  const uint8_t *path;
  uint32_t depth, limit;
};

/* `text` receives JSON: the `count` of the node's children, and `children[{name, text, expands}]`.
 */
TL_EXPORT enum tl_status tl_children(struct tl_session *session, const struct tl_value *value,
                                     const struct tl_branch *branch, const char **text);

enum { TL_TRACE_STOP = 1, TL_TRACE_DISABLE = 2 };

/* Call it with the thread that hit the breakpoint selected. `text` is to be printed, unless it is
 * empty. `actions` receives what else to do; with none, the program goes on. */
TL_EXPORT enum tl_status tl_trace_hit(struct tl_session *session, uint32_t trace, int *actions,
                                      const char **text);

struct tl_hit {
  uint64_t thread;     /* any number that tells it from the others */
  int32_t is_function; /* the place is one of the `functions` that `set_catch` was given */
};

/* The same for a breakpoint that `set_catch` has set. */
TL_EXPORT enum tl_status tl_catch_hit(struct tl_session *session, uint32_t trace,
                                      const struct tl_hit *hit, int *actions, const char **text);

/* Functions for breakpoint conditions. Null ends the list. */
TL_EXPORT const char *tl_function(uint32_t index, const char **help);

/* `text` receives a number as Python would write it. */
TL_EXPORT enum tl_status tl_call_function(struct tl_session *session, uint32_t index,
                                          const struct tl_value *arguments, uint32_t count,
                                          const char **text);

/* The words, one to a line, that could complete the last word of `line`. */
TL_EXPORT enum tl_status tl_complete(struct tl_session *session, const char *line,
                                     const char **text);

enum tl_printer { TL_PRINTS_NOTHING, TL_PRINTS_VALUES, TL_PRINTS_POINTERS_TOO };

/* What to hand to tl_format, of the type with this name, as in `struct tl_type_info` but of any
 * length. It is quick, and may be called from a callback. The answer can change when `tensor types`
 * has run. */
TL_EXPORT enum tl_printer tl_prints(struct tl_session *session, const char *type_name);

/* The same for a class that has no printer of its own, and adds no data member to the base that has
 * this name. */
TL_EXPORT enum tl_printer tl_prints_heirs(struct tl_session *session, const char *base_name);

/* Commands to register beside `tensor`; `prefix` receives what each stands for. */
TL_EXPORT const char *tl_alias(uint32_t index, const char **prefix);

#endif
