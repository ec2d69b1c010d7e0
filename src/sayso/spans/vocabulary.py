"""Words that programs name their steps with. One of these in a label says nothing of a chat."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COMMON_WORDS = word_set("""
    action add agent agents and answer anthropic api app application apply args ask assistant async
    attempt attempts auth base batch bedrock body bot branch build bytes cache cached call callback
    calls chain chains channel chat chats check chunk chunks claude classify client code command
    commit complete completion completions compute condition config connect connection content
    context continue conversation core count create data database debug default delete depth
    docs document documents done duration edge embed embedding embeddings enabled end endpoint
    engine env error errors escaped eval evaluate event events exception execute execution executor
    failed fallback false fetch filter final find finish first flow for format from function gemini
    gen generate generation get google gpt graph grpc guard guardrail handle handler handoff head
    history hit hits http https index init input insert integration internal invoke item items job
    key kind lambda langchain langgraph last latency length limit list llm load local log lookup
    loop main max memory message messages method middleware min miss mode model models moderation
    name new next node nodes none not num number open openai operation output parallel parse parser
    passthrough patch path pipeline plan planner policy post postgres postgresql pregel prepare
    process processing prod production profile prompt provider pull push put pydantic query question
    queue rag rank read receive redis render reply request requests rerank reranker respond response
    responses result results retries retrieval retrieve retriever retry rewrite rollback root route
    router run runnable running save score search select send sequence server service session set
    should size sql sqlite stage staging start state status step steps stop store str stream
    streaming success summarise summarize summary sync system task template test text thread
    time timeout title token tokens tool tools top total trace transform triggers true turn type
    update user users validate value vector version versions with work worker workflow write
""")
