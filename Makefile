# make          builds build/packbench and build/libpackbench.so, and installs nothing
# make run      verifies, times and plots; ARGS='tq1_0 --size l1' goes to `packbench run`
# make claims   tests the articles' claims
# make compare BASE=REF   times this tree's kernels against those of a git commit
# make extract KERNEL=FORMAT/OP/VARIANT   writes that kernel as one C file that stands alone
# make cuda     also builds the CUDA kernels, with nvcc
# make llama LLAMA=SOURCE   builds the module that speeds up that llama.cpp
# make test     runs the unit, command-line and install tests
# make test-all also runs them under sanitizers, on emulated CPUs, and on extracted kernels
# make install  copies the program, library, header, man page and completion under $DESTDIR$PREFIX
#               (PREFIX is /usr/local by default); make uninstall removes them
# make dist     writes the last commit to build/packbench-VERSION.tar.gz
# CC, CXX, CFLAGS and BUILD (the output folder) work as usual; V=1 shows the commands.

BUILD ?= build
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.PHONY: all run claims compare extract test test-all install uninstall dist clean FORCE

all: $(BUILD)/packbench

# The build is a second make, which sees what deps.sh has just installed.
run claims:
	@scripts/deps.sh run
	@$(MAKE) all
	$(BUILD)/packbench $@ $(ARGS)

compare: override export BASE := $(value BASE)
compare:
	@scripts/deps.sh run
	@BUILD='$(BUILD)' scripts/compare.sh "$$BASE" $(ARGS)

extract: override export KERNEL := $(value KERNEL)
extract:
	@scripts/deps.sh extract
	@python3 -B scripts/extract -- '$(BUILD)/extract' "$$KERNEL"

test test-all:
	@scripts/deps.sh test
	@BUILD='$(BUILD)' scripts/test.sh $(if $(filter test,$@),native installed)

HASH := \#
VERSION := $(shell sed -n 's/^$(HASH)define PACKBENCH_VERSION "\(.*\)"/\1/p' kernels/packbench.h)

# In someone else's folder, as under sudo, install takes the build as it stands. Even a build with
# nothing to do would let git write its index there, or refuse to name the commit.
install uninstall: export PREFIX ?= /usr/local
install: $(if $(shell test -O . && echo mine),all)
install uninstall:
	@BUILD='$(BUILD)' VERSION=$(VERSION) scripts/install.sh $@

dist:
	@test -e .git || { echo "make dist: this is not a git checkout" >&2; exit 2; }
	@git diff --quiet HEAD || echo "make dist: uncommitted changes are left out" >&2
	@mkdir -p $(BUILD)
	git archive --prefix=packbench-$(VERSION)/ -o $(BUILD)/packbench-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
QUIET := $(if $(V),,@)
COMPILE = $(QUIET)mkdir -p $(@D) && $(CC) -c $< -o $@ -MMD -MP -std=gnu11 -D_GNU_SOURCE -Ikernels \
          $(C_WARNINGS) $(WERROR) $(CPPFLAGS)

# $(call update,TEXT) writes the target only if that changes it.
update = @mkdir -p $(@D) && echo '$(1)' | { cmp -s - $@ || echo '$(1)' >$@; }

# No object outlives the compiler or the flags that made it.
$(BUILD)/flags: FORCE
	$(call update,$(CC) $(CXX) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS) $(WERROR) \
	  $(KERNEL_FLAGS) $(foreach isa,$(NATIVE_ISAS),$(FLAGS_$(isa))))

include kernels/kernels.mk
include harness/harness.mk
-include kernels/cuda.mk kernels/llama.mk

-include $(shell find $(BUILD)/kernels $(BUILD)/harness -name '*.d' 2>/dev/null)
# An object's source may have moved since those lists were written.
kernels/%.c harness/%.c: ;
