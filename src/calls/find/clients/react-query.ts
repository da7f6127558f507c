import { type Callback, settled, unknown } from "oas-extract"

interface Query {
  queryFn?: Callback
  select?: Callback
}

export function useQuery(query: Query) {
  const data = query.queryFn?.(unknown)
  return { ...unknown, data: query.select === undefined ? settled(data) : unknown }
}

export const useSuspenseQuery = useQuery

export function useMutation({ mutationFn }: { mutationFn: Callback }) {
  return { ...unknown, mutate: mutationFn, mutateAsync: mutationFn }
}
