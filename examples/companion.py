"""A companion that remembers: `python examples/companion.py`. It deletes its conversation at the end."""

import asyncio

from memvault import Conversations

MIRA = {
    "name": "Mira",
    "description": "The keeper of a roadside inn.",
    "traits": ["dry", "patient"],
    "boundaries": ["Gives no medical advice."],
}
SAID = (
    "Hello! I live in Lyon, and I'm allergic to peanuts.",
    "We walked along the river today.",
    "I moved to Oslo last week.",
    "Can you suggest a snack from the city where I live?",
)


async def your_model(context: str, message: str) -> str:
    """Call your own model here, with `context` in its system prompt."""
    return "Do go on."


async def main() -> None:
    async with Conversations(workspace="examples") as chats:
        chat = await chats.create(persona=MIRA, world={"place": "the inn"}, time={"time_of_day": "evening"})
        for message in SAID:
            await chats.add(chat.name, message)
            context = await chats.context(chat.name, budget_tokens=400)
            await chats.add(chat.name, await your_model(context.text, message), role="assistant")
        print(context.text)
        await chats.delete(chat.name)


if __name__ == "__main__":
    asyncio.run(main())
