export { catchError, concatMap, delay, finalize, map, mergeMap, retry, switchMap, take, tap, timeout } from "rxjs"
