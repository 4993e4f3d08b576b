# The usual jobs. Each first installs the Debian packages that it lacks. PRESET is release, debug, asan or tsan.
PRESET ?= release
BUILD := build$(if $(filter-out release,$(PRESET)),/$(PRESET))

.PHONY: all java demo test bench package lint reference format clean

all:
	@tools/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)
	cmake --build $(BUILD)

# The same with the parts for Java programs, which any build has once their packages are installed.
java:
	@tools/install-packages java
	@$(MAKE) --no-print-directory all

# The main job: examples/median cleans a picture of its own, or IMAGE=photo.jpg.
demo: all
	@tools/install-packages demo
	@rm -rf $(BUILD)/demo && mkdir -p $(BUILD)/demo
	@if [ -n "$$IMAGE" ]; then picture=$$(realpath -e -- "$$IMAGE") || exit; fi; \
	  cd $(BUILD)/demo && example="$(CURDIR)/examples/median" && \
	  WEFT_CACHE=cache ../bin/weft run "$$example/median.lara" "$$example/denoise.c" "$$example/median.c" \
	    -O3 -march=native -lstb -lm -- "$${picture:--}" cleaned.png
	@echo "The pictures are in $(BUILD)/demo."

# BENCH names some of them, as in BENCH="speedups:fir costs".
bench: all
	@tools/install-packages bench
	bench/run --build $(BUILD) $(BENCH)

test: all
	@tools/install-packages test java
	cmake --build $(BUILD) --target all tests
	@test -d $(BUILD)/share/weft/java || { echo "The tests need a JDK, 17 or later."; exit 1; }
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc)

package: all
	@tools/install-packages package java
	cmake --build $(BUILD) --target package

lint:
	@tools/install-packages build lint java
	tools/lint

# Writes the files that come from the join point table.
reference: all
	$(BUILD)/bin/weft reference > docs/join-points.md
	$(BUILD)/bin/weft reference --typescript > library/joinpoints.d.ts

format:
	tools/lint --format

clean:
	rm -rf build node_modules
