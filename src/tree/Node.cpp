#include "tree/Node.h"

namespace weft {

const Node* Node::child(Role wanted) const {
  for (const Node& node : children())
    if (node.role == wanted) return &node;
  return nullptr;
}

std::vector<const Node*> Node::children(Role wanted) const {
  std::vector<const Node*> found;
  for (const Node& node : children())
    if (node.role == wanted) found.push_back(&node);
  return found;
}

const Node* Node::ancestor(Kind wanted) const {
  const Node* node = parent;
  while (node && node->kind != wanted) node = node->parent;
  return node;
}

const Node* Node::enclosingCallable() const {
  const Node* node = parent;
  while (node && node->kind != Kind::Function && node->kind != Kind::Lambda) node = node->parent;
  return node;
}

const Node& Node::withoutParens() const {
  const Node* node = this;
  while (node->kind == Kind::Paren && node->descendantCount > 0) ++node;
  return *node;
}

}  // namespace weft
