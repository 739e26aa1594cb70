# Run through ./build, which checks for the compilers. `fatbins` are the CUDA kernels, and
# `emulator` is the substitute for libcuda and libcublas that runs the same sources on the CPU.
TARGET = ../target
PACKAGE = tempograph/compute/cuda
MODULES = $(basename $(wildcard *.cu))
HEADERS = $(wildcard *.cuh) Makefile

.PHONY: fatbins emulator
.DELETE_ON_ERROR:

FATBINS = $(TARGET)/classes/$(PACKAGE)
# Machine code for each of these architectures that nvcc supports, and PTX for later ones.
ARCHITECTURES = $(shell nvcc --list-gpu-code | grep -xE 'sm_(80|90|100|120)' | paste -sd,)

fatbins: $(MODULES:%=$(FATBINS)/%.fatbin)
	nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p' >$(FATBINS)/toolkit-version

# RegistersIT reads the register and spill counts that ptxas reports.
$(FATBINS)/%.fatbin: %.cu $(HEADERS)
	mkdir -p $(@D) $(TARGET)/ptxas
	nvcc -std=c++17 -ftz=true -fatbin -Xptxas -v -gencode 'arch=compute_80,code=[$(ARCHITECTURES),compute_80]' \
	  $< -o $@ 2>$(TARGET)/ptxas/$*.txt || { cat $(TARGET)/ptxas/$*.txt >&2; false; }

EMULATOR = $(TARGET)/emulator
EMULATED_MODULES = $(MODULES) faulty
OBJECTS = $(EMULATED_MODULES:%=$(EMULATOR)/%.cu.o) \
  $(patsubst %,$(EMULATOR)/%.cpp.o,driver intrinsics memory streams threads)
GXX = g++ -std=c++17 -O2 -Wall -Werror -fPIC
vpath %.cu emulator
vpath %.cpp emulator

# The emulator reads no module, so empty ones let its tests run without nvcc.
emulator: $(EMULATOR)/libcublas.so.13
	mkdir -p $(EMULATOR)/classes/$(PACKAGE)
	cd $(EMULATOR)/classes/$(PACKAGE) && echo 13 >toolkit-version && \
	  for module in $(EMULATED_MODULES); do echo >$$module.fatbin; done

# The sanitizers only add calls to the hooks in memory.cpp.
$(EMULATOR)/%.cu.o: KERNEL_FLAGS = -x c++ -fno-strict-aliasing -Wno-unknown-pragmas \
  -fsanitize=thread,alignment --param tsan-instrument-func-entry-exit=0
$(EMULATOR)/%.o: % $(HEADERS) $(wildcard emulator/*.h)
	mkdir -p $(@D)
	$(GXX) -march=native -fvisibility=hidden -fcf-protection=none $(KERNEL_FLAGS) -c $< -o $@

$(EMULATOR)/libcuda.so.1: $(OBJECTS)
	g++ -shared -Wl,-soname,$(@F),-z,defs,-z,now $^ -o $@

# The real library versions its symbols with its own name, and JCublas depends on that.
$(EMULATOR)/libcublas.so.13: cublas.cpp $(EMULATOR)/libcuda.so.1
	$(GXX) -shared -Wl,-soname,$(@F),--default-symver $^ -o $@
