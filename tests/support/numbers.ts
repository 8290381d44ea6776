export const sum = (values: number[]) => values.reduce((total, each) => total + each, 0);

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
