#pragma once

/// The environment through which the driver instructs the library that it preloads into a compiler.
namespace weft::overlay {

/// A folder that holds each woven file under its real, absolute path.
constexpr const char* rootVariable = "WEFT_OVERLAY_ROOT";
/// A file to make when a woven file is opened.
constexpr const char* receiptVariable = "WEFT_OVERLAY_RECEIPT";

}  // namespace weft::overlay
