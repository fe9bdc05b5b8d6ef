BUILD ?= build
MAKEFLAGS += --no-builtin-rules --no-print-directory -j$(shell nproc)
.DELETE_ON_ERROR:
.PHONY: all clean FORCE
all: $(BUILD)/libpackbench.so

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
QUIET := $(if $(V),,@)
COMPILE = $(QUIET)mkdir -p $(@D) && $(CC) -c $< -o $@ -MMD -MP -std=gnu11 -D_GNU_SOURCE -Ikernels \
          $(C_WARNINGS) $(WERROR) $(CPPFLAGS)

include kernels/kernels.mk

# Changes when the compiler or its flags do, so that no object outlives them.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D) && echo '$(CC) $(KERNEL_FLAGS) $(CFLAGS) $(WERROR)' >$@.new && \
	  { cmp -s $@.new $@ || cp $@.new $@; }

$(BUILD)/libpackbench.so: $(KERNEL_OBJECTS)
	$(QUIET)$(CC) -shared -Wl,-Bsymbolic -o $@ $^ $(CFLAGS) $(LDFLAGS) -lm

$(BUILD)/harness/%.o: harness/%.c $(BUILD)/flags
	$(COMPILE) -Iharness -O3 -g -ffp-contract=off $(CFLAGS)

# The verifier with libc alone, static, for emulators.
STANDALONE := $(wildcard harness/verify/*.c) harness/inputs/generate.c harness/sources/kernel.c \
              harness/platform/process.c harness/platform/guarded.c harness/tests/standalone_verify.c
$(BUILD)/standalone-verify: $(STANDALONE:%.c=$(BUILD)/%.o) $(KERNEL_OBJECTS)
	$(QUIET)$(CC) -static -o $@ $^ $(CFLAGS) -lm

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/kernels $(BUILD)/harness -name '*.d' 2>/dev/null)
