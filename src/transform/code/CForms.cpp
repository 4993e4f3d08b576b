#include "transform/code/CForms.h"

#include <fmt/core.h>

namespace weft::cforms {
namespace {

// Each form opens with a parenthesis that isn't hidden, since the expressions around E may begin there too.
Snippet scaffold(const std::string& text) { return Snippet::hidden(text); }

std::string introducer(const LambdaStyle& style) { return style.captures ? "[&]" : "[]"; }

std::string exactResult(const LambdaStyle& style) {
  return style.resultType.empty() ? "decltype(auto)" : style.resultType;
}

}  // namespace

Snippet statementExpression(const Snippet& code) {
  return scaffold("__extension__({") + code + scaffold("(void)0; })");
}

Snippet calledLambda(const Snippet& code, const LambdaStyle& style) {
  return scaffold(introducer(style) + "() -> void {") + code + scaffold("}()");
}

Around commaBefore(const Snippet& effect) { return {"(" + effect + ", ", ")"}; }

bool isCommaBefore(std::string_view text) {
  return text.ends_with(" )") && text.substr(0, text.find_last_not_of(" )") + 1).ends_with(',');
}

Around commaAfter(const Snippet& effect) { return {"(" + scaffold("(void)("), "), " + effect + ")"}; }

Around blockBefore(const Snippet& code) { return {"(" + scaffold("__extension__({") + code, "; }))"}; }

Around throughAddress(const Around& inner, Language language) {
  return {
      "(" + scaffold("*") + inner.prefix + scaffold(language == Language::C ? "&(" : "__builtin_addressof("),
      ")" + inner.suffix + ")"};
}

Snippet openValueBlock(const std::string& declaration) {
  return "(" + scaffold("__extension__({ " + (declaration.empty() ? "" : declaration + " = ") + "(");
}

Snippet closeValueBlock(const std::string& name) {
  return scaffold((name.empty() ? "(void)0" : name) + "; }))");
}

Around blockAfter(const std::string& declaration, const std::string& name, const Snippet& code) {
  return {openValueBlock(declaration), ");" + code + closeValueBlock(name)};
}

Around assignedThen(const std::string& name, const Snippet& effect) {
  return {"(" + scaffold(name + " = ("), "), " + effect + scaffold(", " + name + ")")};
}

Around lambdaBefore(const Snippet& code, const LambdaStyle& style) {
  return {"(" + scaffold(fmt::format("{}() -> {} {{", introducer(style), exactResult(style))) + code +
              scaffold("return ("),
          "); }())"};
}

Around passedByValue(const std::string& name, const Snippet& code, const LambdaStyle& style) {
  const std::string header = style.resultType.empty()
                                 ? fmt::format("(auto {})", name)
                                 : fmt::format("({0} {1}) -> {0}", style.resultType, name);
  return {"(" + scaffold(introducer(style) + header + " {") + code +
              scaffold(fmt::format("return {}; }}((", name)),
          ")))"};
}

Around passedByReference(const std::string& name, const Snippet& code, const LambdaStyle& style) {
  const std::string type = (style.resultType.empty() ? "auto" : style.resultType) + "&&";
  return {"(" + scaffold(fmt::format("{0}({1} {2}) -> {1} {{", introducer(style), type, name)) + code +
              scaffold(fmt::format("return static_cast<decltype({0})>({0}); }}((", name)),
          ")))"};
}

Around lambdaAfter(const std::string& name, const Snippet& code, const LambdaStyle& style,
                   bool hasExceptions) {
  Around around =
      lambdaBefore(" " + exitGuard(name, code, " ") + scaffold(hasExceptions ? " try { " : " "), style);
  if (hasExceptions)
    around.suffix =
        scaffold(fmt::format("); }} catch (...) {{ {}_guard.run = nullptr; throw; }} }}())", name));
  return around;
}

Snippet temporaryGuard(const std::string& name, const Snippet& code, const LambdaStyle& style) {
  return scaffold(fmt::format("(void){0} {{ auto {1} = {0}() -> void {{", introducer(style), name)) + code +
         scaffold(fmt::format(
             "}}; struct {0}_type {{ decltype({0}) run; int thrown; "
             "{0}_type(decltype({0}) code) : run(code), thrown(weft_exceptions()) {{}} "
             "{0}_type({0}_type&& other) : run(other.run), thrown(other.thrown) {{ other.thrown = -1; }} "
             "~{0}_type() noexcept(false) {{ if (thrown == weft_exceptions()) run(); }} }}; return "
             "{0}_type({0}); }}()",
             name));
}

Snippet exceptionCounter() {
  // This is std::uncaught_exceptions, which <exception> would declare only from C++17 on.
  return scaffold("extern \"C++\" int weft_exceptions() noexcept __asm__(\"_ZSt19uncaught_exceptionsv\");\n");
}

Snippet exitGuard(const std::string& name, const Snippet& code, const std::string& newLine) {
  return scaffold(fmt::format("auto {} = [&]() -> void {{", name)) + code +
         scaffold(fmt::format("}};{1}struct {0}_type {{ decltype({0})* run; ~{0}_type() noexcept(false) "
                              "{{ if (run) (*run)(); }} }} {0}_guard{{&{0}}};",
                              name, newLine));
}

Snippet atRunTime(const Snippet& effect) {
  return scaffold("(__builtin_is_constant_evaluated() ? void() : ") + effect + ")";
}

Around unlessConstant(std::string_view expression, const Around& inner) {
  return {
      "(" + scaffold(fmt::format("__builtin_is_constant_evaluated() ? ({}) : ", expression)) + inner.prefix,
      inner.suffix + ")"};
}

std::string onlyAtRunTime(const std::string& code, bool onOneLine) {
  return fmt::format("if (!__builtin_is_constant_evaluated()) {{{0}{1}{0}}}", onOneLine ? " " : "\n", code);
}

}  // namespace weft::cforms
