// Without its namespaces and numbers,  $< for (int i = 0; i < `n; ++i) `(use($< i >$)); >$  becomes
//
//   [&] {
//     auto first = [&] { return splice(n); };
//     auto second = [&](auto scope) { return splice(use(quoteInside<0>(scope))); };
//     using H = Holes<struct here, decltype(first), decltype(second)>;
//     return quote<H>([](H) {
//       for (int i = 0; i < hole<H, 0>(); ++i) holeAround<H, 1>([&](auto) { return (i), Keep{}; });
//     }, first, second);
//   }()
//
// So C++ itself checks the types and keeps the names apart. weft/stage/quotes.hpp defines the rest.
#include "program/Quotes.h"

#include <fmt/core.h>

#include "program/QuoteSyntax.h"

namespace weft {
namespace {

class QuoteWriter {
public:
  explicit QuoteWriter(std::string_view source)
      : source_(source), hash_(std::hash<std::string_view>()(source)) {}

  Text run(const std::vector<Quote>& quotes) {
    Offset at = 0;
    for (const Quote& quote : quotes) {
      copy({at, quote.range.begin});
      generator(quote, nullptr, 0);
      at = quote.range.end;
    }
    copy({at, static_cast<Offset>(source_.size())});
    return std::move(text_);
  }

private:
  void copy(Range range) { text_.append(source_.substr(range.begin, range.size()), {.offset = range.begin}); }
  void write(Offset at, std::string_view code) {
    text_.append(code, {.offset = at, .verbatim = false, .hidden = true});
  }

  /// The same in every source that includes the file, and never 0.
  std::uint64_t identity(const Quote& quote) const { return (hash_ + quote.number) | 1ULL << 63; }

  /// What runs where the quote stands. It is the `index`th in a splice of `outer`, if that isn't null.
  void generator(const Quote& quote, const Quote* outer, size_t index) {
    const Offset at = quote.range.begin;
    // A lambda outside any function can't capture.
    write(at, fmt::format("([{}] {{ constexpr ::weft::stage::Place weft_place{}{{__FILE__, __LINE__}}; ",
                          outer || !quote.splices.empty() ? "&" : "", quote.number));
    std::string names, types;
    for (const Splice& splice : quote.splices) {
      const std::string name = fmt::format("weft_splice{}_{}", quote.number, &splice - quote.splices.data());
      write(splice.range.begin,
            fmt::format("auto {} = [&]{} {{ return ::weft::stage::splice((", name,
                        splice.quotes.empty() ? "" : fmt::format("(auto weft_scope{})", quote.number)));
      expression(splice, quote);
      write(splice.range.begin, ")); }; ");
      names += ", " + name;
      types += fmt::format(", decltype({})", name);
    }
    if (outer) {
      write(at, fmt::format("return ::weft::stage::quoteInside<{:#x}u, {}>(weft_place{}, weft_scope{}",
                            identity(quote), index, quote.number, outer->number));
    } else {
      write(at, fmt::format(
                    "struct weft_here{0}; using weft_holes{0} = ::weft::stage::Holes<weft_here{0}{1}>; "
                    "return ::weft::stage::quote<{2:#x}u, weft_holes{0}>(weft_place{0}, [](weft_holes{0})",
                    quote.number, types, identity(quote)));
      body(quote, fmt::format("weft_holes{}", quote.number));
    }
    write(at, names + "); }())");
  }

  void expression(const Splice& splice, const Quote& quote) {
    Offset at = splice.range.begin + 1;
    auto list = splice.captureLists.begin();
    for (const Quote& inner : splice.quotes) {
      for (; list != splice.captureLists.end() && list->offset <= inner.range.begin; at = list++->offset) {
        copy({at, list->offset});
        write(list->offset, fmt::format("weft_scope{}{}", quote.number, list->isEmpty ? "" : ", "));
      }
      copy({at, inner.range.begin});
      generator(inner, &quote, &inner - splice.quotes.data());
      at = inner.range.end;
    }
    copy({at, splice.range.end});
  }

  /// The rest of the lambda that is compiled to the quote's piece.
  void body(const Quote& quote, const std::string& holes) {
    write(quote.range.begin, quote.isStatements ? " WEFT_QUOTED { " : " WEFT_QUOTED { return (");
    Offset at = quote.range.begin + 2;
    for (const Splice& splice : quote.splices) {
      copy({at, splice.range.begin});
      write(splice.range.begin,
            fmt::format(" ::weft::stage::hole{}<{}, {}>(", splice.quotes.empty() ? "" : "Around", holes,
                        &splice - quote.splices.data()));
      for (const Quote& inner : splice.quotes) {
        write(inner.range.begin, fmt::format("{}[&]([[maybe_unused]] auto weft_holes{})",
                                             &inner == splice.quotes.data() ? "" : ", ", inner.number));
        body(inner, fmt::format("decltype(weft_holes{})", inner.number));
      }
      write(splice.range.begin, ")");
      at = splice.range.end;
    }
    copy({at, quote.range.end - 2});
    write(quote.range.end - 2, quote.isStatements ? "; WEFT_QUOTE_END }"
                                                  : fmt::format("), ::weft::stage::Keep<{}>{{}}; }}", holes));
  }

  std::string_view source_;
  std::uint64_t hash_;
  Text text_;
};

}  // namespace

std::optional<Text> translateQuotes(const SourceFile& file) {
  if (file.original().find("$<") == std::string::npos) return std::nullopt;
  const std::vector<Quote> quotes = parseQuotes(file);
  return quotes.empty() ? std::nullopt : std::optional(QuoteWriter(file.original()).run(quotes));
}

}  // namespace weft
