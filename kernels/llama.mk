# `make llama LLAMA=SOURCE` builds kernels/llama/ into the optional module libggml-packbench.so.

LLAMA_BUILD ?= $(LLAMA)/build
# As in a shell, ~ is the home folder.
LLAMA_SOURCE = $(abspath $(wildcard $(LLAMA)))
GGML_LIBRARY = $(realpath $(firstword $(shell find -L $(LLAMA_BUILD) -name libggml-base.so 2>/dev/null | sort)))
GGML_SOURCE_VERSION = $(shell sed -nE 's/^set.GGML_VERSION_(MAJOR|MINOR|PATCH) +([0-9]+).*/\2/p' \
                        $(LLAMA_SOURCE)/ggml/CMakeLists.txt 2>/dev/null | paste -sd.)
LLAMA_HEADERS = $(addprefix -isystem $(LLAMA_SOURCE)/,include ggml/include ggml/src)
LLAMA_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/identify.c,$(wildcard kernels/llama/*.c)))

.PHONY: llama
llama: $(BUILD)/libggml-packbench.so

# The compiler lists no system header as a prerequisite, so their checksum stands for them.
$(BUILD)/llama-flags: FORCE
	@test -f '$(LLAMA_SOURCE)/ggml/src/ggml-backend-impl.h' || \
	  { echo "make llama needs LLAMA=FOLDER, the source of llama.cpp" >&2; exit 2; }
	@grep -q GGML_TENSOR_FLAG_COMPUTE '$(LLAMA_SOURCE)/ggml/include/ggml.h' || \
	  { echo "make llama: this llama.cpp is too old. The module is tested with ggml 1.0." >&2; exit 2; }
	@test -n '$(GGML_LIBRARY)' || \
	  { echo "make llama found no libggml-base.so under $(LLAMA_BUILD). Build llama.cpp with shared" \
	    "libraries, and set LLAMA_BUILD if its build is elsewhere." >&2; exit 2; }
	$(call update,$(LLAMA_SOURCE) $(GGML_SOURCE_VERSION) $(shell cat $(LLAMA_SOURCE)/ggml/include/*.h $(LLAMA_SOURCE)/ggml/src/*-impl.h \
	  $(GGML_LIBRARY) 2>/dev/null </dev/null | cksum))

$(BUILD)/kernels/llama/%.o: kernels/llama/%.c $(BUILD)/flags $(BUILD)/llama-flags
	$(COMPILE) $(LLAMA_HEADERS) -O2 -fPIC -fvisibility=hidden $(CFLAGS)

$(BUILD)/kernels/llama/identity.c: $(BUILD)/kernels/llama/identify.o
	$(QUIET)$(CC) -o $(<:.o=) $< $(GGML_LIBRARY) -Wl,-rpath,$(dir $(GGML_LIBRARY)) $(CFLAGS) $(LDFLAGS)
	$(QUIET)LD_LIBRARY_PATH=$(dir $(GGML_LIBRARY)):$$LD_LIBRARY_PATH $(<:.o=) '$(GGML_SOURCE_VERSION)' >$@

# It is linked with no ggml, and so can only call the one that loads it. ggml keeps pointers into
# it, so it is never unloaded.
$(BUILD)/libggml-packbench.so: $(LLAMA_OBJECTS) $(BUILD)/kernels/llama/identity.c $(BUILD)/libpackbench.so
	$(QUIET)$(CC) -shared -fPIC -fvisibility=hidden -o $@ $(filter-out %.so,$^) $(CFLAGS) $(LDFLAGS) \
	  -Wl,-z,nodelete,-rpath,'$$ORIGIN' -L$(BUILD) -lpackbench -pthread
	@echo "Built $@"

# The programs that harness/tests/llama/module.bats runs.
LLAMA_TESTS := $(addprefix $(BUILD)/tests/llama/,logits products write_model)
.PHONY: llama-tests
llama-tests: $(LLAMA_TESTS)

$(BUILD)/harness/tests/llama/%.o: harness/tests/llama/%.c $(BUILD)/flags $(BUILD)/llama-flags
	$(COMPILE) $(LLAMA_HEADERS) -O2 $(CFLAGS)

$(LLAMA_TESTS): $(BUILD)/tests/%: $(BUILD)/harness/tests/%.o
	$(QUIET)mkdir -p $(@D) && $(CC) -o $@ $< $(CFLAGS) $(LDFLAGS) -L$(dir $(GGML_LIBRARY)) \
	  -Wl,-rpath,$(dir $(GGML_LIBRARY)) -lllama -lggml -lggml-base -lcmocka -lm -pthread
