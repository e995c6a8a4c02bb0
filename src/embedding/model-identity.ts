export const MODEL_NAME = "Xenova/all-MiniLM-L6-v2";
export const MODEL_DIMENSIONS = 384;
