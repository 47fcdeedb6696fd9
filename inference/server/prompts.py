"""Messages into a chat model's tokens, and its tokens back into text."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from inference.chat import JsonObject
from inference.errors import UnsuitableModel
from inference.model_files import read_config, read_json

CONTEXT_TOKENS = 4096  # on a processor, reading a longer prompt takes longer than anyone waits
_TRAINING_TAG = re.compile(r"[ \t]*\{%-? *(?:end)?generation *-?%\}\n?")  # plain Jinja rejects it
_SLOT = re.compile(r"\0(\d+)\0")  # stands for the text of the message with this number


def inside_any(controls: Sequence[str]) -> re.Pattern[str]:
    """Matches after the first character of each control token."""
    any_control = "|".join(map(re.escape, controls)) or "(?!)"
    return re.compile(f"(?<=(?={any_control}).)", re.DOTALL)


class Prompts:
    def __init__(self, folder: Path) -> None:
        config = read_config(folder)
        settings = read_json(folder / "tokenizer_config.json")
        self.context_tokens = min(CONTEXT_TOKENS, config["max_position_embeddings"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._named = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in settings.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        self.end_tokens = self._find_end_tokens(config, read_json(folder / "generation_config.json", optional=True))
        added = self._tokenizer.get_added_tokens_decoder().values()
        controls = [token.content for token in added if token.special or token.content.startswith("<")]
        self._inside_control = inside_any(controls)
        self._template = _chat_template(folder, settings)

    def encode(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """Raises TemplateError if the model's template refuses the messages."""
        pieces = [""]
        for index, part in enumerate(_SLOT.split(self._frame(messages))):
            if index % 2 == 0:
                pieces[-1] += part
                continue
            # Cut in two, a control token is spelt out as text: no document can end a turn or open one.
            first, *rest = self._inside_control.split(messages[int(part)]["content"].strip())
            pieces[-1] += first
            pieces += rest
        return [token for piece in pieces for token in self._tokenizer.encode(piece, add_special_tokens=False).ids]

    def decoder(self) -> Callable[[int], str]:
        """Gives each token's text, holding back the first bytes of an unfinished character."""
        stream = DecodeStream(skip_special_tokens=True)
        return lambda token: stream.step(self._tokenizer, token) or ""

    def _find_end_tokens(self, *configs: Mapping[str, object]) -> list[int]:
        ends = [self._tokenizer.token_to_id(self._named.get("eos_token", ""))]
        for config in configs:
            found = config.get("eos_token_id")
            if isinstance(found, list):
                ends += found
            elif isinstance(found, int):
                ends.append(found)
        return sorted({end for end in ends if end is not None})

    def _frame(self, messages: Sequence[Mapping[str, str]]) -> str:
        """The prompt, with a slot for each text. A template must not see texts: SmolLM3's obeys "/think" in them."""
        slotted = [_slotted(number, message) for number, message in enumerate(messages)]
        frame = self._render(slotted)
        dropped = [message for message in slotted if message["content"].strip() not in frame]
        for message in dropped:  # such as a system message that is not the first
            message["role"] = "user"
        return self._render(slotted) if dropped else frame

    def _render(self, messages: Sequence[Mapping[str, str]]) -> str:
        return self._template.render(
            messages=messages,
            add_generation_prompt=True,
            enable_thinking=False,
            raise_exception=_refuse,
            strftime_now=datetime.now().strftime,
            **self._named,
        )


def _chat_template(folder: Path, settings: JsonObject) -> Template:
    separate = folder / "chat_template.jinja"
    source = separate.read_text("utf-8") if separate.exists() else settings.get("chat_template")
    if not isinstance(source, str):
        raise UnsuitableModel("it has no chat template")
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    try:
        return environment.from_string(_TRAINING_TAG.sub("", source))
    except TemplateError:
        raise UnsuitableModel("its chat template cannot be read") from None


def _slotted(number: int, message: Mapping[str, str]) -> dict[str, str]:
    """The white space around the text stays outside the slot, for the template to trim."""
    content = message["content"]
    text = content.strip()
    if text:
        content = content.replace(text, f"\0{number}\0", 1)
    return {"role": message["role"], "content": content}


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
