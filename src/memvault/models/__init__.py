"""The local models, and what is asked of them and of a generative provider.

`catalogue` pins each local model, and `loader` downloads and loads it once. They are the `embedder`, the
reranker (`bert`), the `entailer`, and the `session_model` with its `windows`. All run on ONNX Runtime
(`runtime`), most from a graph that a `*_graph` module builds out of the published weights. Each text runs
alone, so that its result depends on no other.

A provider (`providers`) proposes claims (`extraction`) and cited statements (`derivation`). No model admits
its own work: the `verifier` scores a claim against its evidence, by the entailer and by the rules in
`wording`, `dialogue_check` and `risks`. The docstring of a reply's shape is sent to the provider, so it is
part of the prompt.
"""
