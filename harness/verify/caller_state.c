#include "verify/caller_state.h"

enum { MOST_REGISTERS = 20 };

// The stub below knows these offsets.
typedef struct {
    void *function, *return_address;
    uint64_t saved[MOST_REGISTERS], expected[MOST_REGISTERS], spoilt[MOST_REGISTERS];
} Watch;
_Static_assert(offsetof(Watch, spoilt) == 336, "the stub's offsets");

extern _Thread_local Watch thread_watch;
_Thread_local Watch thread_watch __attribute__((used));

// Stands in for thread_watch.function, whatever its arguments: it leaves the stack as it finds it.
// Each register gets its expected value before the call, and the bits that then differ are noted.
void watching_stub(void);

#define STUB(body)                                                                                 \
    __asm__(".set .Lreturn, 8; .set .Lsaved, 16; .set .Lexpected, 176; .set .Lspoilt, 336\n"       \
            ".pushsection .text\n.p2align 4\n.globl watching_stub\n"                               \
            ".type watching_stub, %function\nwatching_stub:\n" body ".popsection\n")

// clang-format off
#if defined(__x86_64__)
static const char *const register_names[] = {"rbx", "rbp", "r12", "r13", "r14", "r15",
                                             "the stack pointer"};
#define WATCH(field) "%fs:thread_watch@tpoff+" field
#define EACH_REGISTER(step) \
    ".set .Lat, 0\n.irp r, rbx, rbp, r12, r13, r14, r15, rsp\n" step ".set .Lat, .Lat + 8\n.endr\n"
STUB("endbr64\n"
     "pop %r11\n"
     "mov %r11, " WATCH(".Lreturn\n")
     "mov %rsp, " WATCH(".Lexpected+48\n")
     EACH_REGISTER("mov %\\r, " WATCH(".Lsaved+.Lat\n")
                   "mov " WATCH(".Lexpected+.Lat") ", %\\r\n")
     "call *" WATCH("0\n")
     EACH_REGISTER("mov " WATCH(".Lexpected+.Lat") ", %r11\n"
                   "xor %\\r, %r11\n"
                   "or %r11, " WATCH(".Lspoilt+.Lat\n")
                   "mov " WATCH(".Lsaved+.Lat") ", %\\r\n")
     "pushq " WATCH(".Lreturn\n")
     "ret\n");
// clang-format on

// The x87 tags show registers left on its stack, or MMX code that lacks its emms.
static uint64_t float_controls(void) {
    uint16_t x87[14];
    __asm__ volatile("fnstenv %0; fldenv %0" : "=m"(x87));
    const uint64_t exception_flags = 0x3f, control = x87[0], tags = x87[4];
    return (__builtin_ia32_stmxcsr() & ~exception_flags) | control << 32 | tags << 48;
}

static bool take_direction_flag(void) {
    const bool set = __builtin_ia32_readeflags_u64() >> 10 & 1;
    __asm__ volatile("cld" ::: "memory");
    return set;
}
#else
// clang-format off
static const char *const register_names[] = {
    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29",
    "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "the stack pointer"};
#define FIND_WATCH \
    "mrs x9, tpidr_el0\n" \
    "add x9, x9, #:tprel_hi12:thread_watch, lsl #12\n" \
    "add x9, x9, #:tprel_lo12_nc:thread_watch\n"
#define EACH_OF(move, registers, step) ".irp r, " registers "\n" step(move) ".set .Lat, .Lat + 8\n.endr\n"
#define EACH_REGISTER(step) ".set .Lat, 0\n" \
    EACH_OF("mov", "x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29", step) \
    EACH_OF("fmov", "d8, d9, d10, d11, d12, d13, d14, d15", step) \
    EACH_OF("mov", "sp", step)
#define PLANT(move) \
    move " x10, \\r\n"                  "str x10, [x9, #.Lsaved + .Lat]\n" \
    "ldr x10, [x9, #.Lexpected + .Lat]\n" move " \\r, x10\n"
#define CHECK(move) \
    move " x10, \\r\n"                  "ldr x11, [x9, #.Lexpected + .Lat]\n" \
    "eor x10, x10, x11\n"               "ldr x11, [x9, #.Lspoilt + .Lat]\n" \
    "orr x10, x10, x11\n"               "str x10, [x9, #.Lspoilt + .Lat]\n" \
    "ldr x10, [x9, #.Lsaved + .Lat]\n"  move " \\r, x10\n"
STUB("hint #34\n" // a landing pad for indirect calls
     FIND_WATCH
     "str x30, [x9, #.Lreturn]\n"
     "mov x10, sp\n"
     "str x10, [x9, #.Lexpected + 152]\n"
     EACH_REGISTER(PLANT)
     "ldr x16, [x9]\n"
     "blr x16\n"
     FIND_WATCH
     EACH_REGISTER(CHECK)
     "ldr x30, [x9, #.Lreturn]\n"
     "ret\n");
// clang-format on

static uint64_t float_controls(void) {
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return fpcr;
}

static bool take_direction_flag(void) {
    return false;
}
#endif

enum { REGISTERS = sizeof register_names / sizeof *register_names };

static uint64_t begin_watch(void *function) {
    thread_watch.function = function;
    for (uint64_t i = 0; i < REGISTERS; i++) {
        thread_watch.expected[i] = 0x9e3779b97f4a7c15 * (i + 1);
        thread_watch.spoilt[i] = 0;
    }
    return float_controls();
}

static const char *end_watch(uint64_t controls_before) {
    if (take_direction_flag())
        return "the direction flag";
    for (int i = 0; i < REGISTERS; i++)
        if (thread_watch.spoilt[i])
            return register_names[i];
    return float_controls() == controls_before
               ? NULL
               : "the rounding mode, flush-to-zero or another floating-point control";
}

const char *call_watched(const Kernel *kernel, const Call *call) {
    Kernel watched = *kernel;
    watched.function.address = (void *)watching_stub;
    const uint64_t controls = begin_watch(kernel->function.address);
    kernel_call(&watched, call, 1);
    return end_watch(controls);
}

const char *repack_watched(const Kernel *kernel, const Call *call) {
    pb_repack_fn *const volatile stub = (pb_repack_fn *)watching_stub;
    const uint64_t controls = begin_watch((void *)kernel->repack);
    stub(call->n, call->rows, call->input, call->output);
    return end_watch(controls);
}
