# Builds kernels/ into objects. A file's path is all that is known of it: kernels/FORMAT/ISA_NAME.c.

ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
ISAS_x86_64 := avx2 avx2vnni avx512bw avx512
ISAS_aarch64 := neon neondot
AUTO_x86_64 := autoavx2 autoavx512
AUTO_aarch64 := autoneon
ISAS := scalar $(ISAS_$(ARCH))

# What a kernel needs of the CPU follows from these flags: see common/features.h.
FLAGS_scalar := -fno-tree-vectorize -fno-tree-slp-vectorize
FLAGS_avx2 := -mavx2 -mfma -mf16c
FLAGS_avx2vnni := $(FLAGS_avx2) -mavxvnni
FLAGS_avx512bw := $(FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
FLAGS_avx512 := $(FLAGS_avx512bw) -mavx512vbmi -mavx512vnni -mgfni
FLAGS_neondot := -march=armv8.2-a+dotprod
FLAGS_autoavx2 := $(FLAGS_avx2) -DPB_AUTO
FLAGS_autoavx512 := $(FLAGS_avx512bw) -mprefer-vector-width=512 -DPB_AUTO
FLAGS_autoneon := -DPB_AUTO

# Contraction would fuse the multiply-add of a quantiser. Aligned functions keep an unrelated edit
# from moving a hot loop.
KERNEL_FLAGS := -O3 -ffp-contract=off -fno-math-errno -falign-functions=64
KERNEL_COMPILE = $(COMPILE) -fPIC -fvisibility=hidden $(KERNEL_FLAGS) $(CFLAGS)

isa_of = $(firstword $(subst _, ,$(basename $(notdir $(1)))))

# $(call kernel_rule,SOURCE,FORMAT,VARIANT)
define kernel_rule
KERNEL_OBJECTS += $(BUILD)/kernels/$(2)/$(3).o
$(BUILD)/kernels/$(2)/$(3).o: $(1) $(BUILD)/flags
	$$(KERNEL_COMPILE) $(FLAGS_$(call isa_of,$(3))) -DPB_FORMAT=$(2) -DPB_VARIANT=$(3)
endef

# auto_NAME.c is built once for each auto ISA; a file for another architecture, not at all.
variants_of = $(if $(filter auto,$(call isa_of,$(1))),$(AUTO_$(ARCH):%=%$(1:auto%=%)),\
              $(if $(filter format $(ISAS),$(call isa_of,$(1))),$(1)))

PREFIXES := scalar auto $(ISAS_x86_64) $(ISAS_aarch64)
$(foreach source,$(filter-out kernels/cuda/% %/format.c,$(wildcard kernels/*/*.c)),\
  $(if $(filter $(PREFIXES),$(call isa_of,$(source))),,\
    $(error $(source) would never be built: its name must start with one of $(PREFIXES:%=%_))))

include $(wildcard kernels/*/formats.mk)
$(foreach folder,$(patsubst kernels/%/format.c,%,$(wildcard kernels/*/format.c)),\
  $(foreach format,$(or $(FORMATS_$(folder)),$(folder)),\
    $(foreach source,$(sort $(wildcard kernels/$(folder)/*.c)),\
      $(foreach variant,$(call variants_of,$(basename $(notdir $(source)))),\
        $(eval $(call kernel_rule,$(source),$(format),$(variant)))))))

KERNEL_OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(wildcard kernels/*.c))
$(BUILD)/kernels/%.o: kernels/%.c $(BUILD)/flags
	$(KERNEL_COMPILE) -DPB_BUILD_FLAGS='"$(strip $(KERNEL_FLAGS) $(filter-out -I% -L%,$(CFLAGS)))"'

# The list is a prerequisite so that deleting a file takes its kernels out of the library.
$(BUILD)/kernel-list: FORCE
	$(call update,$(KERNEL_OBJECTS))

$(BUILD)/libpackbench.so: $(KERNEL_OBJECTS) $(BUILD)/kernel-list
	$(QUIET)$(CC) -shared -Wl,-Bsymbolic,-soname,$(@F) -o $@ $(KERNEL_OBJECTS) $(CFLAGS) $(LDFLAGS) -lm
