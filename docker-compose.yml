# Neo4j for a shared Reciproca database. Choose a password of 8 characters or more:
#   export NEO4J_PASSWORD=...
#   docker compose up --wait
#   reciproca import FILE --db neo4j://localhost
# With the web page and the API too, whose log has the operator's link:
#   docker compose --profile serve up --build --wait
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 characters or more}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
    ports:
      - 127.0.0.1:7474:7474 # Neo4j Browser
      - 127.0.0.1:7687:7687 # Bolt
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"']
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

  reciproca:
    profiles: [serve]
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      RECIPROCA_DB: neo4j://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      RECIPROCA_TOKEN: ${RECIPROCA_TOKEN:-}
      RECIPROCA_URL: ${RECIPROCA_URL:-http://localhost:8000}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - reciproca-data:/data
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

volumes:
  neo4j-data:
  reciproca-data:
