/** The orders in which Query.search can give its results. */
export default Object.freeze({ PREORDER: "preorder", POSTORDER: "postorder" });
