import { translationOf } from '../catalogue.js'
import type { session as english } from '../en/session.js'

export const session = translationOf<typeof english>()({
  'session.work-in-different-formats': '两份副本各有对方没有的内容，且位于不同格式版本的日志中',
  'session.damaged-here': '本机的副本已损坏，而另一份完好',
  'session.newer-there': '另一份副本有更新的内容',
  'session.title-or-format': '另一份副本改过标题，或者由其他版本的 DSH 保存过',
  'session.damaged-there': '另一份副本已损坏',
  'session.newer-here': '本机的副本有更新的内容',
  'session.same': '两份副本内容相同',
  'session.damaged-and-different': '本机的副本已损坏，而且它后面的内容与另一份接不上',
  'session.diverged': '两份副本都继续过对话：本机新增 {here} 轮，另一份新增 {there} 轮',
  'session.hidden-by-here': '本机的 v{version} 日志会遮住另一份副本旧格式日志中更新的内容',
  'session.hidden-by-there': '另一份副本的 v{version} 日志会遮住本机旧格式日志中更新的内容',
})
