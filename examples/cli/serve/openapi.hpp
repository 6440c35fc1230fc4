// What GET /openapi.json gives.
#pragma once

namespace cli {

inline constexpr const char* openapi = R"({
  "openapi": "3.1.0",
  "info": {"title": "hgnn serve", "version": "1"},
  "security": [{}, {"token": []}],
  "paths": {
    "/predict": {
      "post": {
        "operationId": "predict",
        "summary": "Classes or numbers. A run of lists answers as /recommend does",
        "requestBody": {
          "required": true,
          "content": {
            "application/json": {
              "schema": {
                "type": "object",
                "properties": {"ids": {"$ref": "#/components/schemas/Ids"}, "at": {"$ref": "#/components/schemas/At"}},
                "additionalProperties": false
              }
            }
          }
        },
        "responses": {
          "200": {
            "description": "Done",
            "content": {
              "application/json": {
                "schema": {
                  "anyOf": [
                    {"$ref": "#/components/schemas/Predictions"},
                    {"$ref": "#/components/schemas/Recommendations"}
                  ]
                }
              }
            }
          },
          "default": {"$ref": "#/components/responses/Error"}
        }
      }
    },
    "/recommend": {
      "post": {
        "operationId": "recommend",
        "summary": "The likeliest links",
        "requestBody": {
          "required": true,
          "content": {
            "application/json": {
              "schema": {
                "type": "object",
                "properties": {
                  "ids": {"$ref": "#/components/schemas/Ids"},
                  "at": {"$ref": "#/components/schemas/At"},
                  "top": {"type": "integer", "minimum": 1},
                  "edge": {"type": "string"},
                  "targets": {"$ref": "#/components/schemas/Ids"},
                  "new_only": {"type": "boolean"}
                },
                "additionalProperties": false
              }
            }
          }
        },
        "responses": {
          "200": {
            "description": "Done",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Recommendations"}}}
          },
          "default": {"$ref": "#/components/responses/Error"}
        }
      }
    },
    "/explain": {
      "post": {
        "operationId": "explain",
        "summary": "The reasons for one answer, or for several",
        "requestBody": {
          "required": true,
          "content": {
            "application/json": {
              "schema": {
                "type": "object",
                "properties": {
                  "ids": {"$ref": "#/components/schemas/Ids"},
                  "at": {"$ref": "#/components/schemas/At"},
                  "top": {"type": "integer", "minimum": 1},
                  "edge": {"type": "string"},
                  "targets": {"$ref": "#/components/schemas/Ids"}
                },
                "additionalProperties": false
              }
            }
          }
        },
        "responses": {
          "200": {
            "description": "Done",
            "content": {
              "application/json": {
                "schema": {
                  "anyOf": [
                    {"$ref": "#/components/schemas/Prediction"},
                    {"$ref": "#/components/schemas/Predictions"},
                    {"$ref": "#/components/schemas/Paths"}
                  ]
                }
              }
            }
          },
          "default": {"$ref": "#/components/responses/Error"}
        }
      }
    },
    "/rows": {
      "post": {
        "operationId": "rows",
        "summary": "Add, correct or remove rows: all of them or none. It needs --journal",
        "requestBody": {
          "required": true,
          "content": {
            "application/json": {
              "schema": {
                "oneOf": [
                  {
                    "type": "object",
                    "properties": {
                      "table": {"type": "string"},
                      "rows": {"type": "array", "items": {"$ref": "#/components/schemas/Row"}},
                      "remove": {"type": "array", "items": {"$ref": "#/components/schemas/Row"}},
                      "key": {
                        "type": "string",
                        "maxLength": 256,
                        "description": "A batch whose key has come before adds nothing"
                      }
                    },
                    "required": ["table"],
                    "additionalProperties": false
                  },
                  {
                    "type": "object",
                    "properties": {
                      "tables": {
                        "type": "array",
                        "items": {
                          "type": "object",
                          "properties": {
                            "table": {"type": "string"},
                            "rows": {"type": "array", "items": {"$ref": "#/components/schemas/Row"}},
                            "remove": {"type": "array", "items": {"$ref": "#/components/schemas/Row"}}
                          },
                          "required": ["table"],
                          "additionalProperties": false
                        }
                      },
                      "key": {
                        "type": "string",
                        "maxLength": 256,
                        "description": "A batch whose key has come before adds nothing"
                      }
                    },
                    "required": ["tables"],
                    "additionalProperties": false
                  }
                ]
              }
            }
          }
        },
        "responses": {
          "200": {
            "description": "Done",
            "content": {
              "application/json": {
                "schema": {
                  "type": "object",
                  "properties": {"rows": {"type": "integer"}, "repeated": {"type": "boolean"}}
                }
              }
            }
          },
          "default": {"$ref": "#/components/responses/Error"}
        },
        "parameters": [{"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}}]
      }
    },
    "/reload": {
      "post": {
        "operationId": "reload",
        "summary": "Read the run's folder again",
        "responses": {
          "200": {
            "description": "Done",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Health"}}}
          },
          "default": {"$ref": "#/components/responses/Error"}
        }
      }
    },
    "/health": {
      "get": {
        "operationId": "health",
        "summary": "Whether it is up",
        "security": [],
        "responses": {
          "200": {
            "description": "Done",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Health"}}}
          }
        }
      }
    },
    "/metrics": {
      "get": {
        "operationId": "metrics",
        "summary": "Counters for Prometheus",
        "responses": {"200": {"description": "Done", "content": {"text/plain": {"schema": {"type": "string"}}}}}
      }
    },
    "/openapi.json": {
      "get": {
        "operationId": "openapi",
        "summary": "This description",
        "responses": {"200": {"description": "Done", "content": {"application/json": {"schema": {"type": "object"}}}}}
      }
    }
  },
  "components": {
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    "responses": {
      "Error": {
        "description": "The cause",
        "content": {
          "application/json": {
            "schema": {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
          }
        }
      }
    },
    "schemas": {
      "Ids": {"description": "Without them, all", "type": "array", "items": {"type": ["string", "number"]}},
      "At": {
        "description": "A date or number. Without it, just after the last row",
        "type": ["string", "number", "null"]
      },
      "Row": {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean", "null", "array", "object"]}},
      "Health": {"type": "object", "properties": {"status": {"type": "string"}}},
      "Reason": {
        "type": "object",
        "properties": {
          "text": {"type": "string"},
          "effect": {"type": "number"},
          "path": {"type": "string"},
          "column": {"type": "string"},
          "category": {"type": "string"},
          "statistic": {"type": "string"},
          "value": {"type": ["number", "null"]},
          "usual": {"type": ["number", "null"]}
        }
      },
      "Prediction": {
        "type": "object",
        "properties": {
          "id": {"type": "string"},
          "time": {"type": "string"},
          "labels": {"type": "array", "items": {"type": "string"}},
          "probabilities": {"type": "array", "items": {"type": "number"}},
          "value": {"type": "number"},
          "p10": {"type": "number"},
          "p50": {"type": "number"},
          "p90": {"type": "number"},
          "evidence": {"type": "boolean"},
          "reasons": {"type": "array", "items": {"$ref": "#/components/schemas/Reason"}}
        },
        "required": ["id"]
      },
      "Predictions": {
        "type": "object",
        "properties": {
          "classes": {"type": "array", "items": {"type": "string"}},
          "predictions": {"type": "array", "items": {"$ref": "#/components/schemas/Prediction"}}
        },
        "required": ["classes", "predictions"]
      },
      "Recommendations": {
        "type": "object",
        "properties": {
          "recommendations": {
            "type": "array",
            "items": {
              "type": "object",
              "properties": {
                "id": {"type": "string"},
                "edge": {"type": "string"},
                "popular": {"type": "boolean"},
                "targets": {
                  "type": "array",
                  "items": {
                    "type": "object",
                    "properties": {
                      "rank": {"type": "integer"},
                      "target": {"type": "string"},
                      "score": {"type": "number"}
                    }
                  }
                }
              }
            }
          }
        },
        "required": ["recommendations"]
      },
      "Paths": {
        "type": "object",
        "properties": {
          "id": {"type": "string"},
          "edge": {"type": "string"},
          "target": {"type": "string"},
          "rank": {"type": "integer"},
          "score": {"type": "number"},
          "popular": {"type": "boolean"},
          "from_model": {"type": "boolean"},
          "paths": {
            "type": "array",
            "items": {
              "type": "object",
              "properties": {
                "weight": {"type": "number"},
                "edges": {"type": "array", "items": {"type": "string"}},
                "types": {"type": "array", "items": {"type": "string"}},
                "ids": {"type": "array", "items": {"type": "string"}}
              }
            }
          }
        },
        "required": ["paths"]
      }
    }
  }
}
)";

}  // namespace cli
