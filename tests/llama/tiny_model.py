"""usage: tiny_model.py FILE

Writes a llama model of random weights, with one token for each byte. It can say only nonsense.
"""

import sys

import gguf
import numpy

WIDTH, HEADS, HIDDEN = 64, 2, 128
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)

kinds = gguf.TokenType
tokens = [("<unk>", kinds.UNKNOWN), ("<s>", kinds.CONTROL), ("</s>", kinds.CONTROL)]
tokens += [(f"<0x{byte:02X}>", kinds.BYTE) for byte in range(256)]
tokens += [("\u2581", kinds.NORMAL)]

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(8192)
writer.add_embedding_length(WIDTH)
writer.add_block_count(1)
writer.add_feed_forward_length(HIDDEN)
writer.add_head_count(HEADS)
writer.add_head_count_kv(HEADS)
writer.add_rope_dimension_count(WIDTH // HEADS)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_tokenizer_model("llama")
writer.add_token_list([text for text, _ in tokens])
writer.add_token_types([kind for _, kind in tokens])
writer.add_token_scores([0.0] * len(tokens))
writer.add_bos_token_id(1)
writer.add_eos_token_id(2)
writer.add_chat_template(TEMPLATE)

random = numpy.random.default_rng(1)
shapes = {
    "token_embd": (len(tokens), WIDTH),
    "output": (len(tokens), WIDTH),
    "blk.0.ffn_gate": (HIDDEN, WIDTH),
    "blk.0.ffn_up": (HIDDEN, WIDTH),
    "blk.0.ffn_down": (WIDTH, HIDDEN),
    **{f"blk.0.attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")},
}
weights = {name: random.normal(0, 0.02, shape) for name, shape in shapes.items()}

# One large constant in each embedding acts as a bias. It keeps the nonsense to printable ASCII,
# since the server answers 500 to broken UTF-8, and makes quotes likely, so that strings end.
weights["token_embd"][:, 0] = 10
weights["output"][:, 0] = -4
weights["output"][3 + ord(" "):3 + ord("~"), 0] = 0
weights["output"][3 + ord('"'), 0] = 0.4
for name, values in weights.items():
    writer.add_tensor(f"{name}.weight", values.astype(numpy.float32))
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    writer.add_tensor(f"{name}.weight", numpy.ones(WIDTH, numpy.float32))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
