# The usual jobs. Each first installs the Debian packages that it lacks. PRESET is release, asan or tsan.
PRESET ?= release
BUILD := build$(if $(filter-out release,$(PRESET)),/$(PRESET))

.PHONY: all demo test bench lint format clean

all:
	@tools/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)
	cmake --build $(BUILD)

test: all
	@tools/install-packages test
	cmake --build $(BUILD) --target tests
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc)

lint:
	@tools/install-packages build lint
	tools/lint

format:
	tools/lint --format

clean:
	rm -rf build node_modules
