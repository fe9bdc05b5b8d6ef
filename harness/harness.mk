# Builds harness/ into the program and its tests.

PACKAGES := glib-2.0 jansson
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lcsv -lpfm -lbenchmark -lstdc++ -ldl -lm -fopenmp
HARNESS_COMPILE = $(COMPILE) -Iharness -I$(BUILD) $(PACKAGE_FLAGS) -O2 -ffp-contract=off -fopenmp

objects_of = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))
CEILINGS := $(patsubst %,$(BUILD)/harness/measure/ceilings/%.o,$(filter-out scalar,$(ISAS)))
CORE := $(CEILINGS) $(call objects_of,$(filter-out harness/cli/% harness/examples/% harness/tests/%,$(wildcard harness/*/*.c harness/*/*.cc)))
CLI := $(call objects_of,$(wildcard harness/cli/*.c))

# The library lies beside the program in a build, and in ../lib once installed.
$(BUILD)/packbench: $(CLI) $(CORE) $(BUILD)/libpackbench.so
	$(QUIET)$(CC) -o $@ $(CLI) $(CORE) $(CFLAGS) $(LDFLAGS) -L$(BUILD) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../lib' -lpackbench $(LIBRARIES)
	@echo "Built $@"

$(BUILD)/harness/%.o: harness/%.c $(BUILD)/flags
	$(HARNESS_COMPILE) $(CFLAGS)

# The references run over every finite scale, and are worth vectorising.
$(BUILD)/harness/verify/%.o $(BUILD)/harness/ops/%.o: HARNESS_COMPILE += -O3

$(CEILINGS): $(BUILD)/harness/measure/ceilings/%.o: harness/measure/ceilings/loops.c $(BUILD)/flags
	$(HARNESS_COMPILE) $(KERNEL_FLAGS) $(CFLAGS) $(call isa_flags,$*)

$(BUILD)/harness/%.o: harness/%.cc $(BUILD)/flags
	$(QUIET)mkdir -p $(@D) && $(CXX) -c $< -o $@ -MMD -MP -std=c++17 -Iharness -O2 $(WARNINGS) $(WERROR) $(CPPFLAGS) $(CXXFLAGS)

$(BUILD)/harness/report/gnuplot.o: $(wildcard plots/*.gp)
$(BUILD)/harness/report/html.o: harness/report/page.css
$(BUILD)/harness/runs/facts.o: $(BUILD)/commit.h
# `git archive` writes the commit into .commit.
COMMIT = $(shell test -e .git && git describe --always --dirty 2>/dev/null || \
                 grep -sx '[0-9a-f]\+' .commit || echo unknown)
$(BUILD)/commit.h: FORCE
	$(call update,$(HASH)define BUILD_COMMIT "$(COMMIT)")

# Each harness/tests/test_NAME.c is a cmocka program.
UNIT_TESTS := $(patsubst harness/%.c,$(BUILD)/%,$(wildcard harness/tests/test_*.c))
.PHONY: unit-tests
.SECONDARY: $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/harness/%.o)
unit-tests: $(UNIT_TESTS)
$(BUILD)/tests/%: $(BUILD)/harness/tests/%.o $(CORE) $(BUILD)/libpackbench.so
	$(QUIET)mkdir -p $(@D) && $(CC) -o $@ $< $(CORE) $(CFLAGS) $(LDFLAGS) -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -lpackbench -lcmocka $(LIBRARIES)

# The verifier with libc alone, linked statically, for emulators.
VERIFIER := $(call objects_of,$(wildcard harness/verify/*.c harness/ops/*.c) harness/inputs/generate.c harness/sources/kernel.c \
              harness/platform/process.c harness/platform/guarded.c) $(KERNEL_OBJECTS)
$(BUILD)/standalone-verify: $(BUILD)/harness/tests/standalone_verify.o $(VERIFIER)
	$(QUIET)$(CC) -static -o $@ $^ $(CFLAGS) -pthread -lm
$(BUILD)/spoil-state: $(BUILD)/harness/tests/spoil_state.o $(VERIFIER)
	$(QUIET)$(CC) -static -o $@ $^ $(CFLAGS) -pthread -lm
