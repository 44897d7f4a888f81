"""Mem0 behind the thinnest HTTP service, since its package has none. It runs in Mem0's environment.

python mem0_server.py FOLDER PORT
"""

import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastembed import SparseTextEmbedding
from mem0 import Memory
from pydantic import BaseModel
from spacy.lang.en.stop_words import STOP_WORDS


class Turn(BaseModel):
    user: str
    id: str
    text: str


class Question(BaseModel):
    user: str
    text: str
    limit: int


def open_memory(folder: Path) -> Memory:
    memory = Memory.from_config(
        {
            "embedder": {
                "provider": "huggingface",
                "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
            },
            "vector_store": {
                "provider": "qdrant",
                "config": {"path": str(folder / "qdrant"), "embedding_model_dims": 384},
            },
            "llm": {"provider": "openai", "config": {"api_key": "never used, with infer=False"}},
            "history_db_path": str(folder / "history.db"),
        }
    )
    # Without its download of stop words, Mem0 would drop keyword search and say so only in a log.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder), stopwords=STOP_WORDS
    )
    return memory


def create_service(memory: Memory) -> FastAPI:
    service = FastAPI()

    @service.post("/add")
    def add(turn: Turn) -> None:
        memory.add(turn.text, user_id=turn.user, metadata={"message": turn.id}, infer=False)

    @service.post("/search")
    def search(question: Question) -> dict:
        return memory.search(question.text, filters={"user_id": question.user}, top_k=question.limit)

    return service


if __name__ == "__main__":
    service = create_service(open_memory(Path(sys.argv[1])))
    uvicorn.run(
        service, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning", timeout_keep_alive=3_600
    )
